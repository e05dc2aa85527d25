"""Prodigy's JSON Lines, as its relation recipes save them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..files.errors import located
from ..files.reading import Record, read_objects
from .draft import Draft
from .fields import integer, items, string
from .linking import join_mentions, relate_mentions
from .notes import note
from .offsets import Quote


def read_prodigy(
    path: Path, nlp: Language, *, same_entity: Sequence[str] = (), merge_names: bool = False
) -> Iterator[Doc]:
    """`same_entity` names the relations that mean coreference."""
    for number, (place, record) in enumerate(read_objects(path), start=1):
        with located(place):
            answer = string(record.get("answer")).lower() or "accept"
            if answer not in ("accept", "reject", "ignore"):
                raise ValueError(f'the answer is {answer!r}, and not "accept", "reject" or "ignore".')
            if answer != "accept":
                note("Skipped", f'records answered with "{answer}"', place)
                continue
            draft = Draft.from_text(record["text"], nlp, f"{path.stem}:{number}", place)
            _annotate(draft, record)
            join_mentions(draft, same_entity, merge_names=merge_names)
            doc = draft.finish()
        yield doc


def _annotate(draft: Draft, record: Record) -> None:
    edges = {integer(token[side]) for token in items(record, "tokens") for side in ("start", "end")}

    def add(span: Record) -> tuple[int, int]:
        start, end = key = integer(span["start"]), integer(span["end"])
        label = string(span.get("label"))
        if key not in draft.entities:
            quoted = span.get("text", draft.text[start:end] if {start, end} <= edges else None)
            draft.add_mention(key, *Quote(key, quoted).locate(draft.text), label)
        elif label and label != draft.entities[key].mentions[0].label:
            draft.note("Skipped", "labels after a mention's first")
        return key

    for span in items(record, "spans"):
        add(span)
    if record.get("relations") is None:
        draft.facts = None
    for relation in items(record, "relations"):
        relate_mentions(draft, add(relation["head_span"]), string(relation["label"]), add(relation["child_span"]))
