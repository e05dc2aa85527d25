from dataclasses import replace

import numpy as np
from support import marked, small_pipeline

from spacy_docrel.annotations import read_annotation
from spacy_docrel.models import targets
from spacy_docrel.models.targets import prepare_lessons
from spacy_docrel.text import Words


def labels_by_pair(doc, gold, **settings):
    model = small_pipeline(**settings)[1].model
    [lesson] = prepare_lessons(Words.from_doc(doc), gold, model.network.schema, model.shim.blueprint, "doc")
    return [
        {
            tuple(t.window.entities[pair].tolist()): np.flatnonzero(row).tolist()
            for pair, row in zip(t.pairs, t.labels, strict=True)
        }
        for t in lesson.windows
    ]


def test_only_labelled_pairs_are_trained_on():
    doc = marked("[Ada|a|PER], [Acme|b|ORG], [Rome|c|LOC].", facts="a works_for b")
    gold = replace(read_annotation(doc), labelled_pairs=((0, 1), (2, 0)))
    assert labels_by_pair(doc, gold) == [{(0, 1): [2], (2, 0): []}]


def test_a_fact_is_neither_true_nor_false_in_a_window_without_its_evidence():
    doc = marked("[Ada|a|PER] joined [Acme|b|ORG].", "[Ada|a|PER] likes [Acme|b|ORG].", facts="a works_for b 0")
    first, *_, last = labels_by_pair(doc, read_annotation(doc), window_words=4)
    assert (first, last) == ({(0, 1): [2], (1, 0): []}, {(1, 0): []})


def test_a_long_text_is_learned_in_parts_that_lose_no_window_and_no_mention(monkeypatch):
    doc = marked(
        *(f"[Ada {i}|a{i}|PER] joined [Acme {i}|b{i}|ORG] today." for i in range(40)), facts="a39 works_for b39"
    )
    model = small_pipeline(window_words=32, learn_coreference=True)[1].model

    def contents():
        lessons = list(
            prepare_lessons(
                Words.from_doc(doc), read_annotation(doc), model.network.schema, model.shim.blueprint, "doc"
            )
        )
        windows = [(x.words.texts[t.window.words], t.labels.tolist()) for x in lessons for t in x.windows]
        mentions = {(*x.words.texts[m.first : m.stop], m.type) for x in lessons for m in x.mentions}
        names = {tuple(x.words.texts[first:stop]) for x in lessons for own in x.names for first, stop, _ in own}
        return max(len(lesson.words) for lesson in lessons), windows, mentions, names

    _, *whole = contents()
    monkeypatch.setattr(targets, "LESSON_WORDS", 64)
    longest, *parts = contents()
    assert parts == whole and longest <= 64 + 7 + 32
