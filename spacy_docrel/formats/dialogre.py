"""DialogRE's JSON: dialogues whose arguments are given as strings."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.names import commonest
from ..files.errors import located
from ..files.reading import read_array
from .draft import Draft
from .fields import items, string
from .offsets import search


def read_dialogre(path: Path, nlp: Language) -> Iterator[Doc]:
    """Each turn is one sentence and one section. A fact's evidence is the first turn that holds its trigger."""
    for number, (place, record) in enumerate(read_array(path, "dialogue", list), start=1):
        with located(place):
            doc = _dialogue(record, nlp, f"{path.stem}:{number}", place)
        yield doc


def _dialogue(record: list[Any], nlp: Language, doc_id: str, place: str) -> Doc:
    if len(record) != 2 or not all(isinstance(part, list) for part in record):
        raise ValueError("a dialogue is a list of turns, then a list of pairs.")
    if not all(isinstance(turn, str) and turn.strip() for turn in record[0]):
        raise ValueError('each turn is a string, such as "Speaker 1: Hello".')
    turns = [turn.strip() for turn in record[0]]
    draft = Draft.from_text("\n".join(turns), nlp, doc_id, place)
    starts = accumulate((len(turn) + 1 for turn in turns), initial=0)
    draft.sections = [(start, start + len(turn)) for start, turn in zip(starts, turns, strict=False)]
    lowered = [(turn.lower(), section) for turn, section in zip(turns, draft.sections, strict=True)]
    types = defaultdict(list)
    draft.pairs = []
    for pair in items({"pairs": record[1]}, "pairs"):
        head, tail, labels = string(pair["x"]), string(pair["y"]), items(pair, "r", str)
        triggers = items(pair, "t", object) or [""] * len(labels)
        if not labels or len(labels) != len(triggers):
            raise ValueError(f'the pair of {head!r} and {tail!r} needs lists "r" and "t" of one length.')
        types[head].append(string(pair.get("x_type")))
        types[tail].append(string(pair.get("y_type")))
        draft.pairs.append((head, tail))
        for label, trigger in zip(labels, triggers, strict=True):
            cue = string(trigger).lower()
            if label.strip() != "unanswerable":
                draft.add_fact(head, label, tail, [section for turn, section in lowered if cue and cue in turn][:1])
    find = partial(search, source=draft.text, ignore_case=True)
    for name, labels in types.items():
        entity = draft.entities[name]
        entity.name, entity.label = name, commonest(labels)
        spans = find(name) or find(name, whole_words=False)
        for start, end in spans:
            if "\n" not in draft.text[start:end]:
                draft.add_mention(name, start, end, entity.label)
    return draft.finish(openings=())
