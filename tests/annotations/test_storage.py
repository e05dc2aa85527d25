import pickle
from dataclasses import replace

import pytest
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab
from support import BLANK, ROOT, marked, stored

from spacy_docrel.annotations import (
    Annotation,
    EntityRecord,
    Fact,
    Mention,
    Scheme,
    TupleRecord,
    read_annotation,
    write_annotation,
)


@pytest.fixture
def doc():
    return marked(
        "[Ada Okafor|a|PER] joined [Kelso Marine|b|ORG].",
        "[She|a] lives in [New York|c|LOC].",
        facts="a P108 b 0; a P551 c 0,1",
    )


COPIES = {
    "bytes": lambda doc: Doc(Vocab()).from_bytes(doc.to_bytes()),
    "default DocBin": lambda doc: next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(Vocab())),
    "pickle": lambda doc: pickle.loads(pickle.dumps(doc)),
    "copy": Doc.copy,
    "json": lambda doc: Doc(Vocab()).from_json(doc.to_json(underscore=["doc_relations_data"])),
}


@pytest.mark.parametrize("way", COPIES)
def test_relations_survive(doc, way):
    copy = COPIES[way](doc)
    assert stored(copy) == stored(doc)
    assert [span.text for span in copy._.doc_relations[1].head.mentions] == ["Ada Okafor", "She"]


def test_offsets_survive_retokenising(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:2])
        retokenizer.merge(doc[3:5])
    relation = doc._.doc_relations[1]
    assert [span.text for span in relation.tail.mentions] == ["New York"]
    assert [span.text for span in relation.evidence] == ["Ada Okafor joined Kelso Marine.", "She lives in New York."]


FORMAT_1 = Annotation(
    entities=(
        EntityRecord("Ada", "PER", (Mention(0, 3, "PER", True, "ADA"), Mention(8, 11, "", False)), "Q1"),
        EntityRecord("Ada", "ORG", (Mention(0, 3, "ORG"),)),
        EntityRecord("unmentioned", "LOC", ()),
    ),
    facts=(Fact(0, "knows", 0, "P1", 0.25, ((0, 11),)), Fact(1, "near", 2)),
    complete=False,
    labelled_pairs=((0, 0), (1, 2)),
    sections=((0, 11),),
    id="first",
)
EVERYTHING = replace(
    FORMAT_1,
    entities=(FORMAT_1.entities[0]._replace(saliency=0.75), *FORMAT_1.entities[1:]),
    facts=(FORMAT_1.facts[0]._replace(weights=((0, 11, 1.0),)), FORMAT_1.facts[1]),
    tuples=(TupleRecord((("drug", 0), ("gene", 1)), 0.5, ((0, 11),)),),
    scheme=Scheme((("PER", "ORG"),), ("near",), True),
)


def test_every_field_survives():
    doc = BLANK("Ada and her")
    write_annotation(doc, EVERYTHING)
    assert read_annotation(COPIES["default DocBin"](doc)) == EVERYTHING


@pytest.mark.parametrize(("version", "expected"), [(1, FORMAT_1), (2, EVERYTHING)])
def test_every_released_format_opens(version, expected):
    [doc] = DocBin().from_disk(ROOT / f"tests/data/format_{version}/docs.spacy").get_docs(Vocab())
    assert read_annotation(doc) == expected


def test_a_newer_format_is_refused(doc):
    doc._.doc_relations_data = doc._.doc_relations_data | {"version": 99}
    with pytest.raises(ValueError, match="Upgrade"):
        _ = doc._.doc_relations


def test_a_users_span_group_is_never_overwritten():
    doc = BLANK("Ada and Ben")
    doc.spans["doc_relations"] = [doc[0:1]]
    with pytest.raises(ValueError, match="already holds spans"):
        doc._.doc_entities = [[doc[0:1]]]
    assert len(doc.spans["doc_relations"]) == 1


def test_assigning_a_docs_own_entities_loses_nothing_of_them():
    doc = BLANK("Ada and her")
    write_annotation(doc, replace(FORMAT_1, entities=(EntityRecord("her", "", (Mention(4, 7, "", False, "AND"),)),)))
    before = read_annotation(doc)
    doc._.doc_entities = doc._.doc_entities
    assert read_annotation(doc) == replace(before, facts=None, labelled_pairs=None)
