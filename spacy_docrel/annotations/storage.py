"""An Annotation is stored as plain data in the attrs of an empty span group.

That is the one place on a Doc that survives both a default DocBin and retokenising.
"""

from typing import Any
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, SpanGroup

from .records import Annotation, EntityRecord, Fact, Mention, Scheme, TupleRecord

DEFAULT_KEY = "doc"
FORMAT_VERSION = 2
"""Format 1 lacks tuples, the scheme, saliency and sentence weights."""

Data = dict[str, Any]

# Keeps a loop over `span._.doc_entity` linear. An entry counts only while the Doc holds that very data.
_parsed: WeakKeyDictionary[Doc, dict[str, tuple[Data, Annotation]]] = WeakKeyDictionary()


def read_annotation(doc: Doc, key: str = DEFAULT_KEY) -> Annotation | None:
    data = read_data(doc, key)
    if data is None:
        return None
    parsed = _parsed.setdefault(doc, {})
    if key not in parsed or parsed[key][0] is not data:
        parsed[key] = data, _from_data(data)
    return parsed[key][1]


def write_annotation(doc: Doc, annotation: Annotation | None, key: str = DEFAULT_KEY) -> None:
    if annotation is None:
        write_data(doc, None, key)
        return
    write_data(doc, data := _to_data(annotation), key)
    _parsed.setdefault(doc, {})[key] = data, annotation


def read_data(doc: Doc, key: str) -> Data | None:
    group = doc.spans.get(f"{key}_relations")
    return None if group is None else group.attrs.get("data")


def write_data(doc: Doc, data: Data | None, key: str) -> None:
    name = f"{key}_relations"
    if len(doc.spans.get(name, ())):
        raise ValueError(
            f"doc.spans[{name!r}] already holds spans, which storing relations would overwrite. "
            "Rename that group, or give the component another `key`."
        )
    if data is None:
        doc.spans.pop(name, None)
    else:
        doc.spans[name] = SpanGroup(doc, name=name, attrs={"data": data})


def _to_data(annotation: Annotation) -> Data:
    return {
        "version": FORMAT_VERSION,
        "entities": _plain(annotation.entities),
        "facts": _plain(annotation.facts),
        "assigned": annotation.assigned,
        "complete": annotation.complete,
        "labelled_pairs": _plain(annotation.labelled_pairs),
        "sections": _plain(annotation.sections),
        "id": annotation.id,
        "tuples": _plain(annotation.tuples),
        "scheme": _plain(annotation.scheme),
    }


def _plain(records: tuple[Any, ...] | None) -> list[Any] | None:
    if records is None:
        return None
    return [_plain(item) if isinstance(item, tuple) else item for item in records]


def _from_data(data: Data) -> Annotation:
    if data["version"] > FORMAT_VERSION:
        raise ValueError(
            f"This Doc's relations are stored in format {data['version']}, and this release of "
            f"spacy_docrel reads formats up to {FORMAT_VERSION}. Upgrade spacy_docrel."
        )
    entities, facts, pairs, sections, tuples = (
        _frozen(data.get(name)) for name in ("entities", "facts", "labelled_pairs", "sections", "tuples")
    )
    return Annotation(
        entities=tuple(
            EntityRecord(name, label, tuple(map(Mention._make, mentions)), *rest)
            for name, label, mentions, *rest in entities
        ),
        facts=facts and tuple(Fact(*fact) for fact in facts),
        assigned=data["assigned"],
        complete=data["complete"],
        labelled_pairs=pairs,
        sections=sections,
        id=data["id"],
        tuples=tuples and tuple(map(TupleRecord._make, tuples)),
        scheme=Scheme(*_frozen(data.get("scheme", ()))),
    )


def _frozen(items: Any) -> Any:
    """Nested lists as nested tuples."""
    if items is None:
        return None
    return tuple([_frozen(item) if isinstance(item, (list, tuple)) else item for item in items])
