"""PubTator's text format, which CDR, BioRED and CHR share."""

import re
from collections.abc import Hashable, Iterator
from itertools import product
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..files.errors import located
from ..files.reading import read_lines
from .draft import Draft
from .fields import integer
from .offsets import Quote

PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL)
UNLINKED = frozenset({"", "-", "-1", "NIL"})
SEPARATORS = re.compile(r"[|,;]")
CHOOSE_SEPARATOR = (
    "Say what separates the ids of one mention: --id-separator '|' for CDR; --id-separator , for BioRED, "
    "which also needs --undirected all; --id-separator none for CHR."
)

Lines = list[tuple[str, str]]


def read_pubtator(path: Path, nlp: Language, *, id_separator: str | None = None) -> Iterator[Doc]:
    """`id_separator` stands between the ids of a mention of several concepts. It is "" if every id is whole."""
    lines: Lines = []
    for place, line in read_lines(path):
        passage = PASSAGE.fullmatch(line)
        if passage and passage[2] == "t":
            if lines:
                yield _document(lines, nlp, id_separator)
            lines = []
        elif not lines:
            raise ValueError(f"{place}: a PubTator document begins with a line such as 123|t|Its title.")
        lines.append((place, line))
    if lines:
        yield _document(lines, nlp, id_separator)


def _document(lines: Lines, nlp: Language, separator: str | None) -> Doc:
    passages = [match for _, line in lines[:2] if (match := PASSAGE.fullmatch(line))]
    title, text = passages[0][3], " ".join(passage[3] for passage in passages)
    with located(lines[0][0]):
        if len({passage[1].strip() for passage in passages}) > 1:
            raise ValueError("the abstract after this title is of another document.")
        draft = Draft.from_text(text, nlp, passages[0][1].strip(), lines[0][0])
    bounds = [(0, len(title)), (len(text) - len(text[len(title) :].lstrip()), len(text))]
    draft.sections = [(start, end) for start, end in bounds if start < end]
    relations = []
    for place, line in lines[len(passages) :]:
        fields = [field.strip() for field in line.split("\t")]
        with located(place):
            is_mention = len(fields) > 1 and fields[1].lstrip("-").isdecimal()
            if len(fields) < 4 + is_mention:
                raise ValueError(
                    "expected a mention (document, start, end, text, type, id) or a relation "
                    "(document, label, id, id), with tabs between the fields."
                )
            if fields[0] != draft.id:
                raise ValueError(f"this line is about document {fields[0]}, but stands in document {draft.id}.")
            if is_mention:
                _add_mention(draft, fields, separator)
            else:
                relations.append((place, fields))
    for place, (_, label, head, tail, *_) in relations:
        with located(place):
            draft.add_fact(_find(draft, head, separator), label, _find(draft, tail, separator))
    linked = [key for key, entity in draft.entities.items() if entity.kb_id]
    draft.pairs = list(product(linked, linked))
    return draft.finish()


def _add_mention(draft: Draft, fields: list[str], separator: str | None) -> None:
    _, start, end, text, label, ids, *_ = [*fields, ""]
    if separator is None and SEPARATORS.search(ids):
        raise ValueError(f"{ids!r} may be one id or several. {CHOOSE_SEPARATOR}")
    kb_ids = [part.strip() for part in (ids.split(separator) if separator else [ids]) if part.strip() not in UNLINKED]
    span = Quote((integer(start), integer(end)), text).locate(draft.text)
    if not kb_ids:
        draft.note("Kept", "mentions with no id, as entities that are in no labelled pair")
        draft.add_mention((span, label), *span, label)
    for kb_id in kb_ids:
        # Genes and species are both numbered from 1, so an id alone does not name an entity.
        draft.add_mention((label, kb_id), *span, label)
        draft.entities[label, kb_id].kb_id = kb_id


def _find(draft: Draft, kb_id: str, separator: str | None) -> Hashable:
    keys = [key for key, entity in draft.entities.items() if entity.kb_id == kb_id]
    if kb_id in UNLINKED:
        raise ValueError(f"a relation joins two ids, and {kb_id!r} stands for none.")
    if len(keys) > 1:
        types = " and ".join(draft.entities[key].mentions[0].label for key in keys)
        raise ValueError(f"the id {kb_id} is used for the types {types}, so this relation is ambiguous.")
    if keys:
        return keys[0]
    if (separator and separator in kb_id) or any(kb_id in SEPARATORS.split(e.kb_id) for e in draft.entities.values()):
        raise ValueError(f"this relation's id {kb_id!r} is not divided as the mentions' ids are. {CHOOSE_SEPARATOR}")
    draft.entities["", kb_id].kb_id = kb_id
    return "", kb_id
