"""SciREX's JSON lines: whole papers with their (dataset, metric, task, method) results."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..annotations import Annotation, EntityRecord, Mention, Offsets, TupleRecord, write_annotation
from ..files.errors import located
from ..files.reading import Record, read_objects
from .fields import integer, items, string
from .notes import note

Range = tuple[int, int]
Filling = tuple[tuple[str, str], ...]
"""Each role with its entity's name."""


def read_scirex(path: Path, nlp: Language) -> Iterator[Doc]:
    """The file's own tokens are kept. A result's keys, apart from its score, are its roles."""
    for place, record in read_objects(path):
        with located(place):
            doc = _from_record(record, nlp.vocab, place)
        yield doc


def _from_record(record: Record, vocab: Vocab, place: str) -> Doc:
    if not (words := [word or " " for word in items(record, "words", str)]):
        raise ValueError('a paper needs "words".')
    types = {_range(item[:2], words): _type(item) for item in items(record, "ner", list)}
    results = _results(record, place)
    roles = {name: role for result in results or () for role, name in result}
    clusters = {name: {_range(item, words) for item in _mentions_of(name, record)} for name in roles}
    # An entity takes the type of its role, and so do its mentions.
    types |= {span: roles[name] for name, spans in clusters.items() for span in spans}

    inside = {i for start, end in types for i in range(start + 1, end)}  # Sentences that a mention spans are one.
    sentences, sections = (_parts(record, key, words) for key in ("sentences", "sections"))
    starts = {0, *(start for start, _ in sentences + sections)} - inside
    doc = Doc(vocab, words=words, sent_starts=[i in starts for i in range(len(words))] if sentences else None)

    def offsets(span: Range) -> Offsets:
        return doc[span[0]].idx, doc[span[1] - 1].idx + len(words[span[1] - 1])

    def entity(name: str, label: str, spans: set[Range], saliency: float | None) -> EntityRecord:
        if not spans:
            note("Kept", "entities with no mention, whose tuples are not scored", place)
        return EntityRecord(name, label, tuple(Mention(*offsets(s), types[s]) for s in sorted(spans)), "", saliency)

    entities = [entity(name.replace("_", " ").strip(), roles[name], spans, 1.0) for name, spans in clusters.items()]
    entities += [
        entity(" ".join(words[slice(*span)]), types[span], {span}, None if results is None else 0.0)
        for span in sorted(set(types).difference(*clusters.values()))
    ]
    index = {name: i for i, name in enumerate(clusters)}
    tuples = None if results is None else tuple(TupleRecord(tuple((r, index[n]) for r, n in own)) for own in results)
    annotation = Annotation(
        tuple(entities), sections=tuple(map(offsets, sections)), id=string(record.get("doc_id")), tuples=tuples
    )
    write_annotation(doc, annotation)
    return doc


def _results(record: Record, place: str) -> list[Filling] | None:
    """The distinct results. None if the paper is not labelled."""
    if record.get("n_ary_relations") is None:
        return None
    results: list[Filling] = []
    for item in items(record, "n_ary_relations"):
        result = tuple(sorted((string(role), string(name)) for role, name in item.items() if role.lower() != "score"))
        if not 2 <= len(result) <= 4:
            raise ValueError(f"a result has two to four roles besides its score, but one has {list(dict(result))}.")
        if result in results:
            note("Adjusted", "results that differ at most in their score, merged", place)
        else:
            results.append(result)
    return results


def _mentions_of(name: str, record: Record) -> list[Any]:
    """A method has the mentions of its parts too."""
    coref, parts = _by_name(record, "coref"), _by_name(record, "method_subrelations")
    if name not in coref and name not in parts:
        raise ValueError(f'a result names {name!r}, which "coref" does not list. Give it [] if it has no mention.')
    members = [name, *(string(part) for _, part in items(parts, name, list))]
    return [span for member in members for span in items(coref, member, list)]


def _by_name(record: Record, key: str) -> Record:
    if not isinstance(values := record.get(key) or {}, dict):
        raise ValueError(f'"{key}" must be an object whose keys are names, but is {values!r:.60}.')
    return {string(name): value for name, value in values.items()}


def _parts(record: Record, key: str, words: list[str]) -> list[Range]:
    return [_range(item, words) for item in items(record, key, list) if len(item) != 2 or item[0] != item[1]]


def _type(item: list[Any]) -> str:
    if len(item) != 3:
        raise ValueError(f'each item of "ner" is [start, end, type], but one is {item}.')
    return string(item[2])


def _range(item: list[Any], words: list[str]) -> Range:
    if len(item) != 2 or not 0 <= integer(item[0]) < integer(item[1]) <= len(words):
        raise ValueError(
            f"{item} is not a range of this paper's {len(words)} words. Positions count words from the paper's "
            "start, and exclude the end."
        )
    return integer(item[0]), integer(item[1])
