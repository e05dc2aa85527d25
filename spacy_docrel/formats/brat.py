"""brat's standoff format: a text in name.txt, and its annotations in name.ann."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..files.errors import located
from ..files.reading import read_lines, read_text
from .draft import Draft
from .linking import join_mentions, relate_mentions
from .notes import note
from .offsets import Quote, choose_counting

MENTION = re.compile(r"(T\S+)\s+(\S+)\s+(\d+ +\d+(?: *; *\d+ +\d+)*)(?:\s+(\S.*)|\s*)", re.DOTALL)
SKIPPED = {"E": "events", "A": "attributes", "M": "attributes", "#": "comments"}


def read_brat(
    path: Path, nlp: Language, *, same_entity: Sequence[str] = (), merge_names: bool = False
) -> Iterator[Doc]:
    """`path` is either file of the two. `same_entity` names the relations, besides Equiv, that mean coreference."""
    text_path, path = path.with_suffix(".txt"), path.with_suffix(".ann")
    for needed in (text_path, path):
        if not needed.is_file():
            raise FileNotFoundError(f"{needed} does not exist. A brat document is a .txt file and an .ann file.")
    text = read_text(text_path)
    with located(text_path):
        draft = Draft.from_text(text, nlp, path.stem, str(path))
    lines = [(place, line.lstrip()) for place, line in read_lines(path)]
    mentions = {place: _parse_mention(line, place) for place, line in lines if line[0] == "T"}
    recount = choose_counting(text, (quote for *_, quote in mentions.values()), draft.place)
    for place, (key, label, quote) in mentions.items():
        with located(place):
            if key in draft.entities:
                raise ValueError(f"{key} is defined twice.")
            draft.add_mention(key, *recount(quote).locate(text), label)
            if len(quote.bounds) > 2:
                note("Adjusted", "discontinuous mentions widened to one span", place)
    coreference = ["Equiv", *same_entity]
    for place, line in lines:
        if place not in mentions:
            with located(place):
                _add_link(draft, line.split(), coreference, place)
    join_mentions(draft, coreference, merge_names=merge_names)
    yield draft.finish()


def _parse_mention(line: str, place: str) -> tuple[str, str, Quote]:
    match = MENTION.fullmatch(line)
    if not match:
        raise ValueError(f"{place}: a mention is an id, a tab, its type, start and end, a tab and its text.")
    return match[1], match[2], Quote([int(bound) for bound in re.findall(r"\d+", match[3])], match[4])


def _add_link(draft: Draft, fields: list[str], coreference: list[str], place: str) -> None:
    kind = fields[0][0]
    if kind in SKIPPED:
        note("Skipped", SKIPPED[kind], place)
        return
    if kind not in "RN*" or len(fields) < 4:
        raise ValueError("expected a mention (T), a relation (R), an equivalence (*) or a reference (N).")
    if kind == "R":
        roles = [field.rpartition(":") for field in fields[2:4]]
        keys = [key for *_, key in (roles[::-1] if (roles[0][0], roles[1][0]) == ("Arg2", "Arg1") else roles)]
    else:
        keys = fields[2:3] if kind == "N" else fields[2:]
    if any(key.startswith("E") for key in keys):
        note("Skipped", "links to events", place)
    elif missing := [key for key in keys if key not in draft.entities]:
        raise ValueError(f"{fields[0]} points to {missing[0]}, which this file does not define.")
    elif kind != "N":
        for head, tail in pairwise(keys) if kind == "R" or fields[1] in coreference else permutations(keys, 2):
            relate_mentions(draft, head, fields[1], tail)
    elif draft.entities[keys[0]].kb_id:
        note("Skipped", "references after a mention's first", place)
    else:
        draft.entities[keys[0]].kb_id = fields[3]
