"""The layout of the edge-oriented graph's corpora, in which GDA is shared: one line a document."""

import re
from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.names import known_id
from ..files.errors import located
from ..files.reading import read_lines
from .draft import Draft
from .fields import integer
from .tokens import join_sentences

PAIR_FIELDS = 17
LABEL = re.compile(r"1:(.+):2")


def read_eog(path: Path, nlp: Language) -> Iterator[Doc]:
    for place, line in read_lines(path):
        with located(place):
            doc = _document([field.strip() for field in line.strip().split("\t")], nlp, place)
        yield doc


def _document(fields: list[str], nlp: Language, place: str) -> Doc:
    if len(fields) % PAIR_FIELDS != 2:
        raise ValueError(f"expected an id, the text and {PAIR_FIELDS} fields a pair, but found {len(fields)} fields.")
    sentences = [sentence.split(" ") for sentence in fields[1].split("|")]
    draft = Draft(join_sentences(sentences, nlp.vocab), fields[0], place)
    draft.pairs = []
    for first in range(2, len(fields), PAIR_FIELDS):
        pair = fields[first : first + PAIR_FIELDS]
        head, tail = _add_entity(draft, pair[5:11]), _add_entity(draft, pair[11:])
        if pair[0] == "not_include":
            draft.note("Skipped", "pairs marked not_include")
        elif label := LABEL.fullmatch(pair[0]):
            draft.pairs.append((head, tail))
            if label[1] != "NR":
                draft.add_fact(head, label[1], tail)
        else:
            raise ValueError(f"{pair[0]!r} is not a label such as 1:GDA:2, or 1:NR:2 for no relation.")
    return draft.finish()


def _add_entity(draft: Draft, fields: list[str]) -> tuple[str, str]:
    kb_id, _, label, starts, ends, _ = fields
    key = label, kb_id
    if key not in draft.entities:
        if starts.count(":") != ends.count(":"):
            raise ValueError(f"entity {kb_id} has the starts {starts} but the ends {ends}.")
        draft.entities[key].kb_id = known_id(kb_id)
        for start, end in zip(starts.split(":"), ends.split(":"), strict=True):
            draft.add_tokens(key, integer(start), integer(end), label)
    return key
