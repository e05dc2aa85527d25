"""The readers that `convert --from` does not name."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from spacy.vocab import Vocab
from support import ODD, PIECE, ROOT, marked

from spacy_docrel.annotations import read_annotation
from spacy_docrel.formats.docbin import encode_docbin, read_docbin
from spacy_docrel.formats.mesh import read_mesh_tree
from spacy_docrel.formats.results import read_results, to_jsonl, to_parquet, to_result
from spacy_docrel.formats.texts import Text, read_texts
from spacy_docrel.formats.triples import read_statements

DOC = marked("[Zoë|a|PER] left [Acme|b|ORG].", facts="a left b 0")
RESULT = to_result(Text("first", DOC.text), read_annotation(DOC))


def texts(path):
    for item in read_texts(path):
        if isinstance(item, Exception):
            raise item
        yield item


TEXT_FILES = {
    "mesh.tsv": (lambda path: read_mesh_tree(path).items(), (ROOT / "tests/data/formats/mesh.tsv").read_text()),
    "triples.tsv": (read_statements, "subject\trelation\tobject\nZoë\tleft\tAcme\n"),
    "triples.csv": (read_statements, 'Zoë,left,"Acme, Inc."\n'),
    "predictions.json": (read_statements, json.dumps([{"title": "Zoë", "h_idx": 0, "t_idx": 1, "r": "P19"}], indent=1)),
    "results.jsonl": (read_results, to_jsonl([RESULT]).decode()),
    "texts.jsonl": (texts, '{"id": 1, "text": "Zoë left."}\n'),
}
FUZZ = settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])


def sound_or_refused_by_name(read, path, content):
    path.write_bytes(content)
    try:
        list(read(path))
    except ValueError as error:
        return path.name in str(error)
    return True


@pytest.mark.parametrize("name", TEXT_FILES)
def test_crlf_blank_lines_and_a_byte_order_mark(tmp_path, name):
    read, text = TEXT_FILES[name]
    (tmp_path / name).write_bytes(text.encode())
    clean = list(read(tmp_path / name))
    (tmp_path / name).write_bytes(f"\n{text}\n \n".replace("\n", "\r\n").encode("utf-8-sig"))
    assert list(read(tmp_path / name)) == clean != []


@pytest.mark.parametrize("name", TEXT_FILES)
@FUZZ
@given(st.data())
def test_a_damaged_text_file(tmp_path, name, data):
    read, text = TEXT_FILES[name]
    pieces = PIECE.findall(text)
    for place, odd in data.draw(st.lists(st.tuples(st.integers(0, len(pieces) - 1), st.sampled_from(ODD)), max_size=2)):
        pieces[place] = odd
    assert sound_or_refused_by_name(read, tmp_path / name, "".join(pieces).encode())


@pytest.mark.parametrize("name", ["docs.spacy", "results.parquet"])
@FUZZ
@given(st.floats(0, 1), st.binary(max_size=4), st.booleans())
def test_a_damaged_binary_file(tmp_path, name, share, junk, cut_short):
    if name == "docs.spacy":
        read, content = lambda path: read_docbin(path, Vocab()), encode_docbin([DOC])
    else:
        pytest.importorskip("pyarrow")
        read, content = read_results, to_parquet([RESULT])
    at = int(share * len(content))
    damaged = content[:at] + junk + (b"" if cut_short else content[at + len(junk) :])
    assert sound_or_refused_by_name(read, tmp_path / name, damaged)
