"""Small pipelines and documents that several test modules share."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import spacy
import torch
from spacy.tokens import Span
from spacy.util import fix_random_seed

from spacy_docrel.annotations import read_annotation
from spacy_docrel.formats import read_markup
from spacy_docrel.formats.markup import _Draft
from spacy_docrel.graph import DocumentGraph, Pairs, WindowLimits, cut_windows, pad_windows
from spacy_docrel.text import Words
from spacy_docrel.training.corpus import make_example

ROOT = Path(__file__).parent.parent
TEN = ROOT / "tests/data/ten.txt"
BLANK = spacy.blank("en")

# A file is fuzzed by swapping some of its pieces for odd ones.
PIECE = re.compile(r'"[^"\n]*"|\w+|\W')
ODD = [*'\t\n |:;,[]{}"=-\x00\u200b😀', "", "-1", "0", "2.5", "999", "²", "null", "true", "[]", "{}", '""', '" "']
ODD += ['"x"', "[1]", "[[]]", "[{}]", r'"\ud800"', "1e999"]

BILSTM = {
    "@architectures": "spacy_docrel.BiLSTMEncoder.v1",
    "width": 16,
    "rows": 2000,
    "hidden_width": 16,
    "input_dropout": 0.0,
    "dropout": 0.0,
}
ARCHITECTURES = {
    "Hybrid": {"width": 24, "walk_channels": 8, "heads": 2, "loss": {"@losses": "spacy_docrel.ThresholdLoss.v1"}},
    "GAIN": {"feature_width": 4, "loss": {"@losses": "spacy_docrel.SigmoidLoss.v1", "negatives_per_positive": 4}},
    "EoG": {"width": 24, "loss": {"@losses": "spacy_docrel.SoftmaxLoss.v1"}},
    "GCNN": {"width": 16, "feature_width": 4, "own_labels": 2, "loss": {"@losses": "spacy_docrel.SoftmaxLoss.v1"}},
    "LSR": {"width": 24, "feature_width": 4, "loss": {"@losses": "spacy_docrel.SigmoidLoss.v1"}},
    "GEDA": {"width": 16, "feature_width": 4, "loss": {"@losses": "spacy_docrel.SigmoidLoss.v1"}},
    "Bilinear": {"width": 16, "loss": {"@losses": "spacy_docrel.FocalLoss.v1"}},
    "GDPNet": {
        "width": 12,
        "sublayers": [2],
        "dtw_weight": 0.0,
        "graph_dropout": 0.0,
        "loss": {"@losses": "spacy_docrel.SigmoidLoss.v1"},
    },
    "BagAttention": {"filters": 16, "loss": {"@losses": "spacy_docrel.SoftmaxLoss.v1"}},
}


TEXT = "Elena Varsany works for Tervo Labs. She was born in Budapest. Varsany's husband is Ben Marsh."
BORN, EMPLOYED = ("Elena Varsany", "place_of_birth", "Budapest"), ("Elena Varsany", "employer", "Tervo Labs")
FILLER = "The weather stayed mild, and the harvest came in on time that year. "


def pipeline(**settings):
    """With the bundled model."""
    nlp = spacy.blank("en")
    nlp.add_pipe("doc_relations", config=settings)
    return nlp


def marked(*sentences, facts=""):
    """An annotated Doc from lines of markup."""
    draft = _Draft()
    for sentence in sentences:
        draft.add_sentence(sentence)
    return draft.finish(facts, BLANK, "test")


def with_ents(text, *names):
    """A Doc whose `ents` are the next occurrences of the (text, label, optional kb_id) given."""
    doc, ents, at = BLANK(text), [], 0
    for name, label, *kb_id in names:
        start = text.index(name, at)
        at = start + len(name)
        span = doc.char_span(start, at, alignment_mode="expand")
        ents.append(Span(doc, span.start, span.end, label=label, kb_id=kb_id[0] if kb_id else ""))
    doc.ents = ents
    return doc


def examples_for(nlp, count=10):
    return [make_example(nlp, parsed(doc), gold_entities=True) for doc in list(read_markup(TEN, nlp))[:count]]


def parsed(doc):
    """The Doc with a made-up parse, in which each word hangs on the one before it."""
    links = [(0, "ROOT") if token.is_sent_start else (-1, "punct" if token.is_punct else "dep") for token in doc]
    columns = [(step % 2**64, doc.vocab.strings.add(label)) for step, label in links]
    return doc.from_array(["HEAD", "DEP"], np.array(columns, dtype=np.uint64))


def model_config(architecture="Hybrid", encoder=BILSTM, **settings):
    name = f"spacy_docrel.{architecture}.v1"
    return {"@architectures": name, "encoder": encoder, "dropout": 0.0, **ARCHITECTURES[architecture], **settings}


def small_pipeline(architecture="Hybrid", encoder=BILSTM, count=10, nlp=None, **settings):
    """An initialised, untrained pipeline, its component, and its examples."""
    fix_random_seed(0)
    nlp = nlp or spacy.blank("en")
    pipe = nlp.add_pipe(
        "doc_relations", config={"model": model_config(architecture, encoder, **settings), "float32": True}
    )
    examples = examples_for(nlp, count)
    nlp.initialize(lambda: examples)
    return nlp, pipe, examples


def graph_of(*docs):
    """One window for each annotated Doc, as a batch, with all its pairs."""
    windows = [
        cut_windows(Words.from_doc(doc), read_annotation(doc).entities, lambda label: len(label) % 3, WindowLimits())[0]
        for doc in docs
    ]
    graph = DocumentGraph(*pad_windows(windows, torch.device("cpu")))
    real = graph.entity_mask[:, :, None] & graph.entity_mask[:, None]
    return graph, Pairs(*(real & ~torch.eye(real.shape[1], dtype=torch.bool)).nonzero().unbind(1))


def triples(doc):
    return {(r.head.text, r.label, r.tail.text) for r in doc._.doc_relations}


def stored(doc):
    """All that the component wrote, in a form that compares across Docs."""
    annotation = read_annotation(doc)
    return annotation.entities, annotation.facts


def run_python(*arguments, timeout=240, **options):
    command = [sys.executable, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=timeout, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
