"""Label Studio's JSON export of a project with the Text, Labels and Relations tags."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..files.errors import located
from ..files.reading import Record, read_array
from .draft import Draft
from .fields import integer, items, string
from .linking import join_mentions, relate_mentions
from .notes import note
from .offsets import Quote, choose_counting

ADDRESS = re.compile(r"(\w+://|/data/)\S+")


def read_label_studio(
    path: Path, nlp: Language, *, same_entity: Sequence[str] = (), merge_names: bool = False, text_field: str = ""
) -> Iterator[Doc]:
    """`same_entity` names the relations that mean coreference, and `text_field` the text within a task's data."""
    for number, (place, task) in enumerate(read_array(path, "task"), start=1):
        with located(place):
            text = _text(task, text_field)
            results = _results(task, place)
            if results is None:
                continue
            draft = Draft.from_text(text, nlp, string(task.get("id")) or f"{path.stem}:{number}", place)
            _add_regions(draft, [result for result in results if result["type"] == "labels"])
            for result in results:
                if result["type"] == "relation":
                    _add_relation(draft, result)
                elif result["type"] != "labels":
                    draft.note("Skipped", f"results of type {result['type']!r}")
            join_mentions(draft, same_entity, merge_names=merge_names)
            doc = draft.finish()
        yield doc


def _text(task: Record, field: str) -> str:
    if not isinstance(task.get("data"), dict):
        raise ValueError('the task has no "data". Export the project as JSON, not as JSON-MIN.')
    texts = {name: value for name, value in task["data"].items() if isinstance(value, str)}
    field = field or (next(iter(texts)) if len(texts) == 1 else "text")
    if field not in texts:
        raise ValueError(f"the task's data has no text under {field!r}. Give --text-field one of {list(texts)}.")
    if ADDRESS.fullmatch(texts[field]):
        raise ValueError(f"the export holds the address {texts[field]!r}, and not its text. Put the text in its place.")
    return texts[field]


def _results(task: Record, place: str) -> list[Record] | None:
    """Those of the annotation that is marked as ground truth, or else of the latest."""
    annotations = [a for a in items(task, "annotations") if not a.get("was_cancelled")]
    if not annotations:
        note("Skipped", "tasks with no finished annotation", place)
        return None
    annotations.sort(key=lambda a: (bool(a.get("ground_truth")), string(a.get("updated_at"))))
    for _ in annotations[:-1]:
        note("Skipped", "annotations besides a task's ground truth or latest", place)
    return items(annotations[-1], "result")


def _add_regions(draft: Draft, regions: list[Record]) -> None:
    values = [region["value"] for region in regions]
    quotes = [Quote((integer(value["start"]), integer(value["end"])), value.get("text")) for value in values]
    recount = choose_counting(draft.text, quotes, draft.place)
    for number, (region, quote) in enumerate(zip(regions, quotes, strict=True)):
        key, labels = string(region.get("id")) or number, items(region["value"], "labels", str) or [""]
        if key in draft.entities or len(labels) > 1:
            draft.note("Skipped", "labels after a mention's first")
        if key not in draft.entities:
            draft.add_mention(key, *recount(quote).locate(draft.text), labels[0].strip())


def _add_relation(draft: Draft, relation: Record) -> None:
    source, target = string(relation["from_id"]), string(relation["to_id"])
    orders = {"right": [(source, target)], "left": [(target, source)], "bi": [(source, target), (target, source)]}
    direction = string(relation.get("direction")).lower() or "right"
    if direction not in orders:
        raise ValueError(f'a relation\'s direction is {direction!r}, and not "right", "left" or "bi".')
    labels = items(relation, "labels", str)
    if not labels:
        draft.note("Skipped", "relations with no label")
    for label in labels:
        for head, tail in orders[direction]:
            relate_mentions(draft, head, label, tail)
