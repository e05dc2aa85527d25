import random
from dataclasses import replace

import pytest
import spacy
from papers import found, report
from support import BLANK, ROOT, examples_for, marked, parsed, triples

from spacy_docrel.annotations import Scheme, read_annotation, write_annotation
from spacy_docrel.annotations.projection import project_facts
from spacy_docrel.formats import read_markup
from spacy_docrel.formats.docbin import write_docbin
from spacy_docrel.training import edits
from spacy_docrel.training.augmenter import make_augmenter
from spacy_docrel.training.corpus import Corpus, make_example
from spacy_docrel.training.passage import Passage


@pytest.fixture(autouse=True)
def _seeded():
    random.seed(0)


def passage(*sentences, facts=""):
    doc = marked(*sentences, facts=facts)
    return Passage.from_doc(doc, read_annotation(doc))


def mentions(edited):
    return [[span.text for span in entity.mentions] for entity in edited.to_doc(BLANK.vocab)._.doc_entities]


def test_without_settings_nothing_changes():
    for example in examples_for(BLANK):
        [same] = make_augmenter()(BLANK, example)
        assert read_annotation(same.reference) == read_annotation(example.reference)
        assert [s.text for s in same.predicted.sents] == [s.text for s in example.reference.sents]


def test_all_edits_together_keep_the_annotation_valid():
    rates = dict.fromkeys(
        ["swap_names", "confuse_types", "pronouns", "merge_countries", "cut", "join", "change_case"], 0.5
    )
    augment = make_augmenter(**rates)
    for doc in read_markup(ROOT / "corpus/train/people_1.txt", BLANK):
        [example] = augment(BLANK, make_example(BLANK, doc, gold_entities=True))
        gold = read_annotation(example.reference)
        assert all(example.reference.char_span(m.start, m.end) for entity in gold.entities for m in entity.mentions)
        assert all(example.reference.char_span(*offsets) for fact in gold.facts for offsets in fact.evidence)
        assert example.predicted._.doc_relations is None


def test_a_surname_is_swapped_throughout(monkeypatch):
    monkeypatch.setattr(random, "choice", lambda pool: pool[0])
    swap = edits.NameSwapper(1.0)
    swap(passage("[Cy Lindqvist|a|PER] left."))
    swapped = swap(passage("[Ada Roth|a|PER] wed [Ben Roth|b|PER] in [Roth|c|LOC].", "[Roth|a|PER] smiled."))
    assert mentions(swapped) == [["Ada Lindqvist", "Lindqvist"], ["Ben Lindqvist"], ["Roth"]]


def test_an_excerpt_unlabels_facts_whose_evidence_is_cut():
    whole = passage(
        "[Ada|a|PER] joined [Acme|b|ORG].", "[Ada|a|PER] saw [Acme|b|ORG] in [Rome|c|LOC].", facts="a r b 0; b s c 1"
    )
    excerpt = whole.excerpt(4, len(whole.tokens))
    assert triples(excerpt.to_doc(BLANK.vocab)) == {("Acme", "s", "Rome")}
    assert (0, 1) not in excerpt.annotation.labelled_pairs and (1, 0) in excerpt.annotation.labelled_pairs


def test_joined_texts_share_places_and_nothing_else():
    first = passage("[Ada|a|PER] is from [Rome|b|LOC].", facts="a r b 0")
    doc = edits.join_passages(first, passage("[Ben|a|PER] is in [Rome|b|LOC].", facts="a s b 0")).to_doc(BLANK.vocab)
    assert triples(doc) == {("Ada", "r", "Rome"), ("Ben", "s", "Rome")}
    assert len(doc._.doc_entities) == 3
    assert doc._.doc_relations[1].evidence[0].text == "Ben is in Rome."
    assert edits.share_names(first, first)


def test_a_country_takes_over_its_adjectives_facts():
    merged = edits.merge_countries(passage("[France|a|LOC], [Ada|b|PER], [French|c|LOC].", facts="b r c; c s a"))
    assert triples(merged.to_doc(BLANK.vocab)) == {("Ada", "r", "France")}


def test_pronouns_come_and_go():
    linked = edits.with_references(passage("[Ada|a|PER] left [Acme|b|ORG].", "She took her dog."))
    assert mentions(linked) == [["Ada", "She", "her"], ["Acme"]]
    assert mentions(edits.without_references(linked)) == [["Ada"], ["Acme"]]


def test_confused_types_spare_the_taggers_targets():
    entities = edits.confuse_types(passage(" ".join(f"[x|e{i}|PER]" for i in range(20))), 1.0).annotation.entities
    assert {entity.label for entity in entities} == {"", "PER"}
    assert {entity.mentions[0].label for entity in entities} == {"PER"}


def test_a_recognisers_entities_take_the_gold_facts(tmp_path):
    recogniser = spacy.blank("en")
    patterns = ["Ada Okafor", "Kelso", "the Lyon", "Monday"]
    recogniser.add_pipe("entity_ruler").add_patterns([{"label": "ORG", "pattern": text} for text in patterns])
    recogniser.to_disk(tmp_path)
    sentence = "[Ada Okafor|a|PER] left [Kelso Marine Works|b|ORG] for the [Lyon|c|LOC] office on Monday."
    reference = marked(sentence, facts="a works_for b; a based_in c")
    augment = make_augmenter(recognise=1.0, recogniser=str(tmp_path))
    [example] = augment(BLANK, make_example(BLANK, reference, gold_entities=True))
    given, gold = read_annotation(example.predicted), read_annotation(example.reference)
    assert [entity.name for entity in given.entities] == ["Ada Okafor", "Kelso", "Lyon", "Monday"]
    assert gold.entities == read_annotation(reference).entities
    assert [fact[:3] for fact in project_facts(gold, given.entities).facts] == [(0, "based_in", 2)]


def test_tuples_keep_their_entities():
    augment = make_augmenter(cut=1.0, join=1.0, merge_countries=1.0, change_case=1.0)
    for number in range(5):
        reference = report(number)
        reference._.doc_relations = []
        [example] = augment(BLANK, make_example(BLANK, reference, gold_entities=True))
        assert found(example.reference) == found(reference) and example.reference.text.lower() == reference.text.lower()


def test_the_parse_and_a_nameless_entity_survive():
    doc = parsed(marked("[He|a|PER] joined [Acme|b|ORG].", "It rained.", facts="a works_for b"))
    doc._.doc_entities = [[doc[0:1]], [doc[2:3]]]
    doc._.doc_relations = []
    [same] = make_augmenter()(BLANK, make_example(BLANK, doc, gold_entities=True))
    assert [(t.head.i, t.dep_) for t in same.predicted] == [(t.head.i, t.dep_) for t in doc]
    assert [span.text for span in same.reference._.doc_entities[0].mentions] == ["He"]


def test_an_excerpt_unlabels_an_undirected_fact_both_ways():
    doc = marked("[Ada|a|PER] saw [Ben|b|PER].", "They wed.", facts="a wed b 0,1")
    gold = replace(read_annotation(doc), scheme=Scheme(undirected=("wed",)))
    assert Passage.from_doc(doc, gold).excerpt(0, 4).annotation.labelled_pairs == ()


def test_a_corpus_under_its_own_key_is_augmented_and_gives_its_entities(tmp_path):
    doc = marked("[Ada|a|PER] left [Acme|b|ORG].", facts="a left b")
    write_annotation(doc, read_annotation(doc), "own")
    write_annotation(doc, None)
    write_docbin([doc], tmp_path / "own.spacy")
    [example] = Corpus(tmp_path / "own.spacy", key="own", augmenter=make_augmenter(change_case=1))(BLANK)
    assert example.predicted.text != doc.text and len(read_annotation(example.predicted, "own").entities) == 2
