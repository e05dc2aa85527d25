"""The objects that users read from a Doc and assign to it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cache, cached_property, partial
from typing import Self

from spacy.tokens import Doc, Span

from .names import commonest, fullest_name, known_id
from .records import Annotation, EntityRecord, Mention


class Entity:
    """A thing that a text talks about."""

    def __init__(
        self, text: str, label: str = "", mentions: Iterable[Span] = (), kb_id: str = "", saliency: float | None = None
    ) -> None:
        self.text = text
        """Its fullest name."""
        self.label = label
        self.kb_id = kb_id
        self.saliency = saliency
        """How likely it is to take part in a tuple, if that was judged. Exactly 0 or 1 means that it is known."""
        self._mentions = mentions

    @cached_property
    def mentions(self) -> tuple[Span, ...]:
        """In text order. They are made on first use, so that looking an entity up costs nothing."""
        return tuple(self._mentions)

    @classmethod
    def from_mentions(cls, mentions: Iterable[Span], *, saliency: float | None = None) -> Self:
        """Take the name, the label and the knowledge-base id from the mentions."""
        spans = tuple(sorted(mentions, key=lambda span: (span.start, span.end)))
        return cls(
            fullest_name(span.text for span in spans),
            commonest(span.label_ for span in spans),
            spans,
            commonest(known_id(span.kb_id_) for span in spans),
            saliency,
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Entity):
            return NotImplemented
        if self is other:
            return True
        same_names = (self.text, self.label, self.kb_id) == (other.text, other.label, other.kb_id)
        return same_names and (self._mentions == other._mentions or self.mentions == other.mentions)

    def __hash__(self) -> int:
        return hash((self.text, self.label, self.kb_id))

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Entity({self.text!r}, {self.label!r})"


@dataclass(frozen=True, repr=False)
class Relation:
    """A fact that reads "the head's label is the tail", with the sentences that state it."""

    head: Entity
    label: str
    tail: Entity
    _: KW_ONLY
    kb_id: str = ""
    score: float = 1.0
    evidence: tuple[Span, ...] = ()
    sentence_weights: tuple[tuple[Span, float], ...] = ()
    """Where the model looked, in text order. Sentences that it all but ignored are left out."""

    def __repr__(self) -> str:
        return f"Relation({self.head.text!r}, {self.label!r}, {self.tail.text!r}, score={self.score:.2f})"


class Relations(tuple[Relation, ...]):
    """A Doc's relations. Predicted ones are ordered by head, then tail, then label."""

    __slots__ = ()

    def filter(
        self,
        *,
        label: str | Iterable[str] | None = None,
        min_score: float = 0.0,
        entity: Entity | Span | str | None = None,
    ) -> "Relations":
        """Keep the relations that meet every condition.

        label: one or more labels or knowledge-base ids.
        entity: the head or the tail, as an Entity, one of its mentions, or one of its names.
        """
        labels = {label} if isinstance(label, str) else None if label is None else set(label)
        distinct = {id(end): end for relation in self for end in (relation.head, relation.tail)}
        meant = {key for key, end in distinct.items() if entity is None or _is_meant(end, entity)}
        return Relations(
            relation
            for relation in self
            if relation.score >= min_score
            and (labels is None or relation.label in labels or relation.kb_id in labels)
            and (id(relation.head) in meant or id(relation.tail) in meant)
        )


@dataclass(frozen=True, repr=False)
class EntityTuple:
    """A relation between two to four entities, each in a named role: `result["Metric"]` is an Entity."""

    roles: Mapping[str, Entity]
    _: KW_ONLY
    score: float = 1.0
    evidence: tuple[Span, ...] = ()

    def __getitem__(self, role: str) -> Entity:
        return self.roles[role]

    def __iter__(self) -> Iterator[str]:
        return iter(self.roles)

    def __hash__(self) -> int:
        return hash(frozenset(self.roles.items()))

    def __repr__(self) -> str:
        roles = "".join(f"{role}={entity.text!r}, " for role, entity in self.roles.items())
        return f"EntityTuple({roles}score={self.score:.2f})"


def _is_meant(entity: Entity, query: Entity | Span | str) -> bool:
    if isinstance(query, Entity):
        return entity == query
    if isinstance(query, Span):
        return any(query.start <= span.start and span.end <= query.end for span in entity.mentions)
    return query == entity.text or any(query == span.text for span in entity.mentions)


def span_at(doc: Doc, start: int, end: int, label: str = "") -> Span:
    """The tokens that cover some characters, however the Doc is tokenised by now."""
    span = doc.char_span(start, end, label=label, alignment_mode="expand")
    if span is None:
        raise ValueError(f"The annotation at characters {start} to {end} lies outside this Doc's text.")
    return span


@dataclass(frozen=True)
class _Spans:
    doc: Doc
    mentions: tuple[Mention, ...]

    def __iter__(self) -> Iterator[Span]:
        return (span_at(self.doc, m.start, m.end, m.label) for m in self.mentions)


def view_entity(doc: Doc, record: EntityRecord) -> Entity:
    return Entity(record.name, record.label, _Spans(doc, record.mentions), record.kb_id, record.saliency)


def stored_mentions(doc: Doc, entity: Entity) -> tuple[Mention, ...] | None:
    """Those of an entity that was read from this Doc and is unchanged. They say more than its Spans do."""
    source = entity._mentions
    if isinstance(source, _Spans) and source.doc is doc and entity.mentions == tuple(source):
        return source.mentions
    return None


def view_relations(doc: Doc, annotation: Annotation) -> Relations:
    facts = annotation.facts or ()
    related = {index for fact in facts for index in (fact.head, fact.tail)}
    entities = {index: view_entity(doc, annotation.entities[index]) for index in related}
    sentence = cache(partial(span_at, doc))
    return Relations(
        Relation(
            entities[fact.head],
            fact.label,
            entities[fact.tail],
            kb_id=fact.kb_id,
            score=fact.score,
            evidence=tuple(sentence(*offsets) for offsets in fact.evidence),
            sentence_weights=tuple((sentence(start, end), weight) for start, end, weight in fact.weights),
        )
        for fact in facts
    )


def view_tuples(doc: Doc, annotation: Annotation) -> tuple[EntityTuple, ...]:
    entity = cache(lambda index: view_entity(doc, annotation.entities[index]))
    return tuple(
        EntityTuple(
            {role: entity(index) for role, index in record.roles},
            score=record.score,
            evidence=tuple(span_at(doc, *offsets) for offsets in record.evidence),
        )
        for record in annotation.tuples or ()
    )
