import numpy as np
import pytest
from spacy.tokens import Span
from support import BLANK

from spacy_docrel import Entity, Relation


@pytest.fixture
def doc():
    doc = BLANK("She left the Kelso Group's office. Ada Okafor knows Ben. Okafor agreed.")
    doc._.doc_entities = [
        [Span(doc, 13, 14, "PER"), doc[0:1], Span(doc, 8, 10, "PER", kb_id="Q7")],
        [Span(doc, 3, 5, "ORG")],
        [Span(doc, 11, 12, "PER")],
    ]
    ada, kelso, ben = doc._.doc_entities
    doc._.doc_relations = [
        Relation(ada, "employer", kelso, kb_id="P108", score=np.float32(0.5), evidence=(doc[0:8],)),
        Relation(ada, "knows", ben),
    ]
    return doc


def test_an_entity_takes_its_fullest_name_and_orders_its_mentions(doc):
    ada = doc._.doc_entities[0]
    assert (ada.text, ada.label, ada.kb_id) == ("Ada Okafor", "PER", "Q7")
    assert [span.text for span in ada.mentions] == ["She", "Ada Okafor", "Okafor"]


def test_a_pronoun_is_not_the_name_even_when_longer():
    doc = BLANK("Al hurt himself")
    doc._.doc_entities = [[doc[2:3], doc[0:1]]]
    assert doc._.doc_entities[0].text == "Al"


def test_assigned_relations_read_back(doc):
    first, second = doc._.doc_relations
    assert (first.head.text, first.kb_id, first.tail.text, first.score) == ("Ada Okafor", "P108", "Kelso Group", 0.5)
    assert type(first.score) is float
    assert first.evidence[0].text == "She left the Kelso Group's office."
    assert second.evidence == ()


def test_filter(doc):
    relations = doc._.doc_relations
    employer, knows = relations
    assert relations.filter(label="knows") == relations.filter(min_score=0.6) == (knows,)
    assert relations.filter(label=["P108"]) == relations.filter(entity=doc[2:5]) == (employer,)
    assert relations.filter(entity="Okafor").filter(entity=doc._.doc_entities[2]) == (knows,)


def test_a_span_finds_its_entity_despite_article_and_possessive(doc):
    assert doc[2:6]._.doc_entity == doc[3:5]._.doc_entity == doc._.doc_entities[1]
    assert doc[0:1]._.doc_entity.text == "Ada Okafor"
    assert doc[3:7]._.doc_entity is None


def test_no_relations_differs_from_unset(doc):
    doc._.doc_relations = []
    assert doc._.doc_relations == ()
    doc._.doc_relations = None
    assert doc._.doc_relations is None
    assert len(doc._.doc_entities) == 3


def test_assigning_entities_clears_relations(doc):
    doc._.doc_entities = [[doc[0:1]], Entity("Nobody", "PER")]
    assert doc._.doc_relations is None
    assert doc._.doc_entities[1].mentions == ()


def test_bad_assignments_change_nothing(doc):
    with pytest.raises(TypeError, match="one list of Spans for each entity"):
        doc._.doc_entities = [doc[0:1], doc[3:5]]
    with pytest.raises(ValueError, match="another Doc"):
        doc._.doc_entities = [[BLANK("Other")[0:1]]]
    with pytest.raises(ValueError, match="not one of this Doc's entities"):
        doc._.doc_relations = [Relation(Entity("Stranger"), "knows", doc._.doc_entities[0])]
    with pytest.raises(AttributeError, match="cannot be assigned"):
        doc[0:1]._.doc_entity = None
    assert len(doc._.doc_relations) == 2
