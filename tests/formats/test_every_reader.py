import json
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import ODD, PIECE

from spacy_docrel.annotations import read_annotation
from spacy_docrel.formats.docbin import encode_docbin


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_other_line_ends_and_a_byte_order_mark(each_sample, line_end):
    saved = ("\n" + each_sample.text + "\n \n").replace("\n", line_end).encode("utf-8-sig")
    clean, loose = each_sample.read(), each_sample.read(content=saved)
    assert [(doc.text, read_annotation(doc).entities, read_annotation(doc).facts) for doc in clean] == [
        (doc.text, read_annotation(doc).entities, read_annotation(doc).facts) for doc in loose
    ]


def test_another_encoding_is_named(each_sample):
    with pytest.raises(ValueError, match=f"{each_sample.path.name}: this is not UTF-8"):
        each_sample.read(content=each_sample.text.encode("utf-16"))


@pytest.mark.parametrize("name", ["jsonl", "prodigy", "label-studio", "docred", "tacred", "scirex"])
@pytest.mark.parametrize("spell", [json.dumps, lambda digits: f"{digits}.0"], ids=["string", "float"])
def test_numbers_written_otherwise(sample, name, spell):
    file = sample(name)
    loose = re.sub(r'(?<!"id": )(?<=[ \[])\d+(?=[,\]}])', lambda match: spell(match[0]), file.text)
    assert loose != file.text
    assert list(map(read_annotation, file.read(content=loose))) == list(map(read_annotation, file.read()))


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_a_damaged_file_is_sound_or_refused_by_name(each_sample, data):
    pieces = PIECE.findall(each_sample.text)
    places = [i for i, piece in enumerate(pieces) if piece.strip(" ,:")]
    for place, odd in data.draw(st.lists(st.tuples(st.sampled_from(places), st.sampled_from(ODD)), max_size=2)):
        pieces[place] = odd
    try:
        docs = each_sample.read(content="".join(pieces))
    except ValueError as error:
        assert each_sample.path.name in str(error)
        return
    encode_docbin(docs)
    for doc in docs:
        annotation = read_annotation(doc)
        for mention in (mention for entity in annotation.entities for mention in entity.mentions):
            span = doc.char_span(mention.start, mention.end)
            assert len(span) and not any(token.is_sent_start for token in span[1:])
        assert len(doc._.doc_relations or ()) == len(annotation.facts or ())
