import pytest
from spacy.tokens import Span
from support import BLANK, with_ents

from spacy_docrel.entities import find_mentions
from spacy_docrel.text import Words

TEXT = "The Kelso Group's chief saw the Louvre and The Hague with Ada."


def found(doc, source):
    def tag():
        return [Span(doc, 1, 2, "ORG"), Span(doc, 12, 13, "PER")]

    return [span.text for span in find_mentions(Words.from_doc(doc), source, tag)]


@pytest.fixture
def doc():
    return with_ents(TEXT, ("The Kelso Group's", "ORG"), ("the Louvre", "FAC"), ("The Hague", "GPE"))


def test_articles_and_possessives_are_dropped_without_changing_ents(doc):
    assert found(doc, "auto") == found(doc, "ents") == ["Kelso Group", "Louvre", "The Hague"]
    assert doc.ents[0].text == "The Kelso Group's"


def test_auto_takes_the_tagger_only_without_entity_annotation(doc):
    assert found(BLANK(TEXT), "auto") == found(doc, "model") == ["Kelso", "Ada"]
    assert found(with_ents(TEXT), "auto") == []


def test_both_adds_tagged_mentions_that_overlap_none(doc):
    assert found(doc, "both") == ["Kelso Group", "Louvre", "The Hague", "Ada"]


def test_a_span_group_may_overlap(doc):
    doc.spans["sc"] = [doc[1:3], doc[1:2], doc[1:3]]
    assert found(doc, "sc") == ["Kelso", "Kelso Group"]


@pytest.mark.parametrize(("source", "message"), [("ents", 'Add "ner"'), ("sc", "span group that this Doc does not")])
def test_a_missing_step_is_named(source, message):
    with pytest.raises(ValueError, match=message):
        found(BLANK(TEXT), source)
