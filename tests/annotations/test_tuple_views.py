import pytest
from papers import found, report
from spacy.tokens import Doc
from support import BLANK

from spacy_docrel import Entity, EntityTuple


def test_assigned_tuples_read_back_and_survive_json_and_merging():
    doc = report(0)
    drug, gene, *_ = doc._.doc_entities
    given = EntityTuple({"drug": drug, "gene": gene}, score=0.5, evidence=(doc[:4],))
    doc._.doc_tuples = [given]
    assert set(doc._.doc_tuples) == {given}
    copy = Doc(doc.vocab).from_json(doc.to_json(underscore=["doc_relations_data"]))
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[5:7])
    assert found(copy) == found(doc) == [{"drug": "Alvanib", "gene": "KRT"}]


def test_assigning_entities_clears_tuples_and_keeps_saliency_and_sections():
    doc = report(0)
    doc._.doc_sections = [doc[:4]]
    doc._.doc_entities = [Entity.from_mentions([doc[:1]], saliency=1)]
    assert doc._.doc_tuples is None
    assert (doc._.doc_entities[0].saliency, doc._.doc_sections) == (1, (doc[:4],))


def test_bad_tuples_are_refused():
    doc = report(0)
    drug, gene, *_ = doc._.doc_entities
    for bad in {"drug": drug}, (drug, gene):
        with pytest.raises(ValueError, match="two to four roles"):
            doc._.doc_tuples = [bad]
    with pytest.raises(ValueError, match="not one of this Doc's entities"):
        doc._.doc_tuples = [{"drug": drug, "gene": "KRT"}]


def test_sections_alone_leave_the_entities_unset():
    doc = BLANK("One. Two.")
    doc._.doc_sections = [doc[:2]]
    assert doc._.doc_entities is None and doc._.doc_sections == (doc[:2],)
