import pytest
from support import BLANK, ROOT, marked, stored, triples

from spacy_docrel.formats import read_markup
from spacy_docrel.formats.wikidata import LABELS

TEXT = """# a title
[Zoë Roth|a|PER] runs a [U.S|b|LOC].-based firm [sic].
[She|a] wed [Ben|c|PER].
= a P26 c 0,1; a lives_in b
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "typed.txt").write_bytes(text.encode(encoding))
        return list(read_markup(tmp_path / "typed.txt", BLANK))

    return read


def test_reading(read):
    [doc] = read(TEXT)
    assert [sentence.text for sentence in doc.sents] == ["Zoë Roth runs a U.S.-based firm [sic].", "She wed Ben."]
    assert [[span.text for span in e.mentions] for e in doc._.doc_entities] == [["Zoë Roth", "She"], ["U.S"], ["Ben"]]
    assert triples(doc) == {
        ("Zoë Roth", "spouse", "Ben"),
        ("Ben", "spouse", "Zoë Roth"),
        ("Zoë Roth", "lives_in", "U.S"),
    }


def test_a_place_contains_places_only():
    doc = marked("[Acme|a|ORG], [Lyon|b|LOC], [France|c|LOC]", facts="a P131 b; b P131 c")
    assert [(r.head.text, r.tail.text) for r in doc._.doc_relations.filter(label="P150")] == [("France", "Lyon")]


def test_files_as_people_type_them(read):
    loose = TEXT.replace("\n", " \r\n\r\n").replace("|a|PER", " | a | PER ").replace("0,1", "0, 1") + " ;"[:1]
    assert stored(read(loose, "utf-8-sig")[0]) == stored(read(TEXT)[0])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("a P26 c", "a P26 x", "line 4: .*entity x"),
        ("0,1", "0,2", "line 4: .*past the last"),
        ("a lives_in b", "a lives in b", "line 4: .*is not a fact"),
        ("[Ben|c|PER]", "[Ben|c|PER", "line 3: .*not a whole mention"),
        ("[Ben|c|PER]", "[Ben|c]", "line 4: no mention of entity c has a type"),
        ("= a P26 c 0,1; a lives_in b", "", "last line: .*no line of facts"),
        ("; a lives", "\n= a lives", "line 5: these facts follow no text"),
    ],
)
def test_an_error_names_the_line(read, old, new, message):
    with pytest.raises(ValueError, match=rf"typed\.txt, {message}"):
        read(TEXT.replace(old, new))


def test_another_encoding_is_named(read):
    with pytest.raises(ValueError, match="not UTF-8"):
        read(TEXT, "cp1252")


def test_the_corpus_reads_and_covers_every_relation():
    train, dev = (
        [doc for f in (ROOT / "corpus" / part).glob("*.txt") for doc in read_markup(f, BLANK)]
        for part in ("train", "dev")
    )
    assert {relation.kb_id for doc in train for relation in doc._.doc_relations} == set(LABELS)
    assert {doc.text for doc in train}.isdisjoint(doc.text for doc in dev)


def test_a_repeated_fact_keeps_all_its_evidence():
    doc = marked("[Ada|a|PER] left [Acme|b|ORG].", "She quit.", facts="a left b 0; a left b 1")
    assert [len(relation.evidence) for relation in doc._.doc_relations] == [2]
