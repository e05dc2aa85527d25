import pytest
from spacy.tokens import Doc
from support import with_ents

from spacy_docrel.entities import group_mentions
from spacy_docrel.text import Words


def grouped(doc, coreference=True):
    entities = group_mentions(Words.from_doc(doc), doc.ents, coreference=coreference)
    return {entity.name: [doc.text[m.start : m.end] for m in entity.mentions] for entity in entities}


def add_clusters(doc, *clusters):
    for number, phrases in enumerate(clusters, start=1):
        spans, at = [], 0
        for phrase in phrases:
            start = doc.text.index(phrase, at)
            at = start + len(phrase)
            spans.append(doc.char_span(start, at))
        doc.spans[f"coref_clusters_{number}"] = spans


@pytest.fixture
def doc():
    text = "Ada Okafor and Ben Marsh met at Acme. They liked the company. She hired the founder of Acme."
    return with_ents(text, ("Ada Okafor", "PERSON"), ("Ben Marsh", "PERSON"), ("Acme", "ORG"), ("Acme", "ORG"))


def test_pronouns_and_phrases_become_mentions(doc):
    add_clusters(doc, ["Ada Okafor", "She"], ["Acme", "the company"])
    assert grouped(doc) == {
        "Ada Okafor": ["Ada Okafor", "She"],
        "Ben Marsh": ["Ben Marsh"],
        "Acme": ["Acme", "the company", "Acme"],
    }
    assert grouped(doc, coreference=False)["Ada Okafor"] == ["Ada Okafor"]


def test_a_coordination_never_fuses_its_members(doc):
    before = grouped(doc)
    add_clusters(doc, ["Ada Okafor and Ben Marsh", "They"])
    assert grouped(doc) == before


def test_a_phrase_is_not_about_the_name_inside_it(doc):
    add_clusters(doc, ["Ben Marsh", "the founder of Acme"])
    assert grouped(doc)["Ben Marsh"] == ["Ben Marsh", "the founder"]
    assert grouped(doc)["Acme"] == ["Acme", "Acme"]


def test_chains_decide_what_a_surname_means():
    text = "Ada Okafor met Ben Okafor. Then Okafor left."
    doc = with_ents(text, ("Ada Okafor", "PER"), ("Ben Okafor", "PER"), ("Okafor", "PER"))
    add_clusters(doc, ["Ben Okafor", "Okafor"])
    assert grouped(doc) == {"Ada Okafor": ["Ada Okafor"], "Ben Okafor": ["Ben Okafor", "Okafor"]}


def test_a_chain_never_joins_two_ids():
    doc = with_ents("Ada met Ben.", ("Ada", "PER", "Q1"), ("Ben", "PER", "Q2"))
    add_clusters(doc, ["Ada", "Ben"])
    assert len(grouped(doc)) == 2


@pytest.fixture
def coreferee_doc(doc):
    data_model = pytest.importorskip("coreferee.data_model")
    if not Doc.has_extension("coref_chains"):
        Doc.set_extension("coref_chains", default=None)
    couple = data_model.Mention(doc[1])
    couple.token_indexes.append(4)
    holder = data_model.ChainHolder()
    holder.chains = [
        data_model.Chain([data_model.Mention(doc[1]), data_model.Mention(doc[14])], 0),
        data_model.Chain([couple, data_model.Mention(doc[9])], 0),
        data_model.Chain([data_model.Mention(doc[7]), data_model.Mention(doc[12])], 0),
    ]
    doc._.coref_chains = holder
    return doc


def test_coreferees_chains(coreferee_doc):
    assert grouped(coreferee_doc) == {
        "Ada Okafor": ["Ada Okafor", "She"],
        "Ben Marsh": ["Ben Marsh"],
        "Acme": ["Acme", "company", "Acme"],
    }


def test_stale_chains_are_refused(coreferee_doc):
    with coreferee_doc.retokenize() as retokenizer:
        retokenizer.merge(coreferee_doc[0:2])
    with pytest.raises(ValueError, match="no longer match"):
        grouped(coreferee_doc)
