"""JSON Lines that a person can type: entities by name or by offsets, and relations between their names.

{"text": "Ada Okafor left Kelso. She lives in Lyon.",
 "entities": [{"text": "Ada Okafor", "label": "PER", "mentions": ["She"]}, {"start": 36, "end": 40, "label": "LOC"}],
 "relations": [{"head": "Ada Okafor", "label": "lives_in", "tail": "Lyon", "evidence": "lives in"}]}
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import Any
from unicodedata import normalize

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import Offsets
from ..files.errors import located
from ..files.reading import Record, read_objects
from .draft import Draft
from .fields import integer, items, string
from .linking import join_mentions
from .offsets import Quote, search

DOCUMENT_KEYS = frozenset({"id", "text", "entities", "relations"})
ENTITY_KEYS = frozenset({"id", "text", "label", "kb_id", "start", "end", "mentions"})
RELATION_KEYS = frozenset({"head", "label", "tail", "evidence"})


def read_jsonl(path: Path, nlp: Language, *, merge_names: bool = False) -> Iterator[Doc]:
    for number, (place, record) in enumerate(read_objects(path), start=1):
        with located(place):
            draft = Draft.from_text(record["text"], nlp, string(record.get("id")) or f"{path.stem}:{number}", place)
            entities, relations = items(record, "entities"), items(record, "relations")
            unknown = (record.keys() - DOCUMENT_KEYS).union(
                *(entity.keys() - ENTITY_KEYS for entity in entities), *(r.keys() - RELATION_KEYS for r in relations)
            )
            for key in unknown:
                draft.note("Skipped", f"the unknown key {key!r}")
            keys = [string(entity.get("id")) or i for i, entity in enumerate(entities)]
            _add_entities(draft, keys, entities)
            if record.get("relations") is None:
                draft.facts = None
            _add_relations(draft, keys, relations)
            join_mentions(draft, merge_names=merge_names)
            doc = draft.finish()
        yield doc


def _add_entities(draft: Draft, keys: list[str | int], entities: list[Record]) -> None:
    names = []
    for key, item in zip(keys, entities, strict=True):
        entity, label = draft.entities[key], string(item.get("label"))
        entity.kb_id = entity.kb_id or string(item.get("kb_id"))
        own = [item] if _has_offsets(item) or item.get("text") is not None else []
        mentions = [*own, *_listed(item, "mentions")]
        if not mentions:
            raise ValueError(f'the entity {item} needs a "text", or a "start" and an "end".')
        for mention in mentions:
            if _has_offsets(mention):
                draft.add_mention(key, *_quote(mention).locate(draft.text), label)
            else:
                names.append((key, string(mention["text"]), label))
    _add_names(draft, names)


def _add_names(draft: Draft, names: list[tuple[str | int, str, str]]) -> None:
    """The longest names go first, and a name inside another mention counts only if it occurs nowhere else."""
    covering = defaultdict(set)
    for key, entity in draft.entities.items():
        for m in entity.mentions:
            for i in range(m.start, m.end):
                covering[i].add((m.end, key))
    owners: dict[str, str | int] = {}
    for key, name, label in sorted(names, key=lambda item: -len(item[1])):
        if owners.setdefault(name, key) != key:
            raise ValueError(f'{name!r} is given for two entities. Give their mentions a "start" and an "end".')
        found = {(start, end): {k for stop, k in covering[start] if stop >= end} for start, end in _find(name, draft)}
        free = [span for span, holders in found.items() if not holders]
        for start, end in free or [span for span, holders in found.items() if key not in holders]:
            draft.add_mention(key, start, end, label)
            for i in range(start, end):
                covering[i].add((end, key))


def _add_relations(draft: Draft, keys: list[str | int], relations: list[Record]) -> None:
    by_name = defaultdict(set)
    for key, entity in draft.entities.items():
        for m in entity.mentions:
            by_name[_plain(draft.text[m.start : m.end])].add(key)

    def resolve(value: Any) -> Hashable:
        """By id; else by a mention's text; else, where no entity has an id, by position."""
        name = string(value)
        position = int(name) if name.isdecimal() and keys == list(range(len(keys))) else None
        if name in draft.entities:
            return name
        if position in draft.entities and not (isinstance(value, str) and name in by_name):
            return keys[int(name)]
        found = by_name.get(_plain(name), set())
        if not found:
            raise ValueError(f"a relation names {value!r}, which is not the id or a mention of any entity.")
        if len(found) > 1:
            raise ValueError(f'a relation names {value!r}, as {len(found)} entities are called. Give each an "id".')
        return next(iter(found))

    for relation in relations:
        evidence = [_cite(cited, draft) for cited in _listed(relation, "evidence")]
        draft.add_fact(resolve(relation["head"]), string(relation["label"]), resolve(relation["tail"]), evidence)


def _listed(record: Record, key: str) -> list[Record]:
    """One part of the text or a list of them, each a string or an object with offsets."""
    values = record[key] if isinstance(record.get(key), list) else [record.get(key)]
    if not all(isinstance(value, str | dict | None) for value in values):
        raise ValueError(f'"{key}" takes words from the text, or {{"start": 0, "end": 3}}, but is {record[key]!r:.60}.')
    return [{"text": value} if isinstance(value, str) else value for value in values if value]


def _has_offsets(item: Record) -> bool:
    return item.get("start") is not None or item.get("end") is not None


def _quote(item: Record) -> Quote:
    return Quote((integer(item["start"]), integer(item["end"])), string(item.get("text")) or None)


def _cite(item: Record, draft: Draft) -> Offsets:
    found = [_quote(item).locate(draft.text)] if _has_offsets(item) else _find(string(item["text"]), draft)
    if len(found) > 1:
        raise ValueError(f"the evidence {item['text']!r} occurs {len(found)} times. Quote more of its sentence.")
    return found[0]


def _find(words: str, draft: Draft) -> list[Offsets]:
    if found := search(words, draft.text):
        return found
    if near := search(words, draft.text, ignore_case=True, whole_words=False):
        start, end = near[0]
        part = f'{{"text": "{draft.text[start:end]}", "start": {start}, "end": {end}}}'
        raise ValueError(f"{words!r} is not in the text as whole words in that case. Did you mean {part}?")
    raise ValueError(f"{words!r} is not in the text.")


def _plain(name: str) -> str:
    return " ".join(normalize("NFC", name).split())
