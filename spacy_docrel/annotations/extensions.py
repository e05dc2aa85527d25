"""`doc._.doc_entities`, `doc._.doc_relations`, `doc._.doc_tuples`, `doc._.doc_sections` and `span._.doc_entity`."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

from spacy.tokens import Doc, Span

from .names import is_pronoun, trim
from .records import Annotation, EntityRecord, Fact, Mention, Offsets, TupleRecord
from .storage import read_annotation, read_data, write_annotation, write_data
from .views import (
    Entity,
    EntityTuple,
    Relation,
    Relations,
    span_at,
    stored_mentions,
    view_entity,
    view_relations,
    view_tuples,
)

BLANK = Annotation(assigned=False)
"""Nothing is known, not even the entities."""

_registered: set[str] = set()


def register_extensions(key: str) -> None:
    """Add the attributes whose names begin with `key`. A clash with another package raises."""
    if key in _registered:
        return
    if not key.isidentifier():
        raise ValueError(f"The key {key!r} cannot begin an attribute's name. Use letters, digits and underscores.")
    # Partials, unlike closures, can be pickled for spawned workers.
    for name, getter, setter in (
        ("entities", _get_entities, _set_entities),
        ("relations", _get_relations, _set_relations),
        ("tuples", _get_tuples, _set_tuples),
        ("sections", _get_sections, _set_sections),
        ("relations_data", read_data, write_data),
    ):
        Doc.set_extension(f"{key}_{name}", getter=partial(getter, key=key), setter=partial(setter, key=key))
    Span.set_extension(f"{key}_entity", getter=partial(_get_entity, key=key), setter=partial(_refuse, key=key))
    _registered.add(key)


def _get_entities(doc: Doc, key: str) -> tuple[Entity, ...] | None:
    annotation = read_annotation(doc, key) or BLANK
    if replace(annotation, sections=()) == BLANK:
        return None
    return tuple(view_entity(doc, record) for record in annotation.entities)


def _get_relations(doc: Doc, key: str) -> Relations | None:
    annotation = read_annotation(doc, key)
    return None if annotation is None or annotation.facts is None else view_relations(doc, annotation)


def _get_tuples(doc: Doc, key: str) -> tuple[EntityTuple, ...] | None:
    annotation = read_annotation(doc, key)
    return None if annotation is None or annotation.tuples is None else view_tuples(doc, annotation)


def _get_sections(doc: Doc, key: str) -> tuple[Span, ...] | None:
    annotation = read_annotation(doc, key) or Annotation()
    return tuple(span_at(doc, *offsets) for offsets in annotation.sections) or None


def _get_entity(span: Span, key: str) -> Entity | None:
    annotation = read_annotation(span.doc, key)
    if annotation is None:
        return None
    order = annotation.mention_order
    inside = order[bisect_left(order, (span.start_char,)) : bisect_left(order, (span.end_char,))]
    for form in (span, trim(span, opens_sentence=False), trim(span, opens_sentence=True)):
        for start, end, index in inside:
            mention = span_at(span.doc, start, end)
            if (mention.start, mention.end) == (form.start, form.end):
                return view_entity(span.doc, annotation.entities[index])
    return None


def _refuse(span: Span, value: object, key: str) -> None:
    raise AttributeError(f"span._.{key}_entity cannot be assigned. Assign doc._.{key}_entities instead.")


def _set_entities(doc: Doc, entities: Iterable[Entity | Iterable[Span]] | None, key: str) -> None:
    if entities is None:
        write_annotation(doc, None, key)
        return
    records = []
    for entity in (_as_entity(value, key) for value in entities):
        record, saliency = _record(doc, entity), None if entity.saliency is None else float(entity.saliency)
        records.append(record._replace(mentions=stored_mentions(doc, entity) or record.mentions, saliency=saliency))
    old = read_annotation(doc, key) or Annotation()
    new = Annotation(tuple(records), complete=old.complete, sections=old.sections, id=old.id, scheme=old.scheme)
    write_annotation(doc, new, key)


def _as_entity(value: Entity | Iterable[Span], key: str) -> Entity:
    if isinstance(value, Entity):
        return value
    mentions = list(value) if isinstance(value, Iterable) else [value]
    if not all(isinstance(mention, Span) for mention in mentions):
        raise TypeError(
            f"doc._.{key}_entities takes one list of Spans for each entity, but got {value!r}. "
            "For entities of one mention each, assign [[span] for span in spans]."
        )
    return Entity.from_mentions(mentions)


def _record(doc: Doc, entity: Entity) -> EntityRecord:
    mentions = {Mention(*_offsets(doc, span), span.label_, not is_pronoun(span.text)) for span in entity.mentions}
    return EntityRecord(entity.text, entity.label, tuple(sorted(mentions)), entity.kb_id)


def _offsets(doc: Doc, span: Span) -> Offsets:
    if span.doc is not doc:
        raise ValueError(f"The span {span.text!r} belongs to another Doc.")
    if not len(span):
        raise ValueError(f"The span at token {span.start} is empty.")
    return span.start_char, span.end_char


def _set_relations(doc: Doc, relations: Iterable[Relation] | None, key: str) -> None:
    index = _entity_indexer(doc, key)

    def fact(relation: Relation) -> Fact:
        head, tail, evidence = index(relation.head), index(relation.tail), _in_order(doc, relation.evidence)
        weights = tuple((*_offsets(doc, span), float(weight)) for span, weight in relation.sentence_weights)
        return Fact(head, relation.label, tail, relation.kb_id, float(relation.score), evidence, weights)

    _update(doc, key, facts=None if relations is None else tuple(map(fact, relations)))


def _set_tuples(doc: Doc, tuples: Iterable[EntityTuple | Mapping[str, Entity]] | None, key: str) -> None:
    index = _entity_indexer(doc, key)

    def record(given: EntityTuple | Mapping[str, Entity]) -> TupleRecord:
        item = given if isinstance(given, EntityTuple) else EntityTuple(given)
        if not isinstance(item.roles, Mapping) or not 2 <= len(item.roles) <= 4:
            raise ValueError(f"A tuple is a dict from two to four roles to their entities, but got {item.roles!r}.")
        roles = tuple((str(role), index(entity)) for role, entity in item.roles.items())
        return TupleRecord(roles, float(item.score), _in_order(doc, item.evidence))

    _update(doc, key, tuples=None if tuples is None else tuple(map(record, tuples)))


def _set_sections(doc: Doc, sections: Iterable[Span] | None, key: str) -> None:
    _update(doc, key, sections=_in_order(doc, sections or ()))


def _update(doc: Doc, key: str, **fields: Any) -> None:
    annotation = replace(read_annotation(doc, key) or BLANK, **fields)
    write_annotation(doc, None if annotation == BLANK else annotation, key)


def _in_order(doc: Doc, spans: Iterable[Span]) -> tuple[Offsets, ...]:
    return tuple(sorted({_offsets(doc, span) for span in spans}))


def _entity_indexer(doc: Doc, key: str) -> Callable[[Entity], int]:
    indices = {_record(doc, entity): i for i, entity in enumerate(_get_entities(doc, key) or ())}

    find = cache(lambda entity: indices.get(_record(doc, entity)))

    def index(entity: Entity) -> int:
        found = find(entity) if isinstance(entity, Entity) else None
        if found is None:
            raise ValueError(
                f"{entity!r} is not one of this Doc's entities. Assign doc._.{key}_entities first, "
                "then take each relation's entities from there."
            )
        return found

    return index
