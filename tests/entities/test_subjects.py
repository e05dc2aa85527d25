import pytest
from support import marked

from spacy_docrel.annotations import read_annotation
from spacy_docrel.entities.subjects import carry_subjects
from spacy_docrel.text import Words

GAP = ["It rained all day long."] * 30


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        (["[Ada|a|PER] left.", "She sang.", *GAP, "Her dog barked."], [["Ada", "Her"]]),
        (["[Ada|a|PER] left.", "She sang.", *GAP, "He left."], [["Ada"]]),
        (["[Ada|a|PER] left.", "She met [Ben|b|PER].", *GAP, "She left."], [["Ada", "She"], ["Ben"]]),
        (["[Ada|a|PER] left.", "[Bea|b|PER] came.", "She sang.", *GAP, "She left."], [["Ada"], ["Bea", "She"]]),
        (["[Ada|a|PER] left.", *GAP, "We all met [Bea|b|PER].", "She left."], [["Ada"], ["Bea"]]),
        (["[Acme|a|ORG] grew.", *GAP, "The company beat a firm."], [["Acme", "company"]]),
    ],
)
def test_only_a_distant_and_unrivalled_subject_is_carried(sentences, expected):
    doc = marked(*sentences)
    entities = carry_subjects(Words.from_doc(doc), read_annotation(doc).entities)
    assert [[doc.text[m.start : m.end] for m in entity.mentions] for entity in entities] == expected
