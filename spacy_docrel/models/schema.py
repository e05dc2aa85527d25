from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any, Self

from ..annotations import Annotation, Scheme
from ..annotations.names import commonest
from ..entities.kinds import kind_of


@dataclass(frozen=True)
class Schema:
    """The relation labels, their knowledge-base ids, the entity types and the labelling scheme that a model knows."""

    labels: tuple[str, ...] = ()
    kb_ids: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    scheme: Scheme = field(default_factory=Scheme)
    roles: tuple[tuple[str, str], ...] = ()
    """The roles of tuples, each with the type of the entities that fill it."""

    @classmethod
    def from_annotations(cls, annotations: Iterable[Annotation]) -> Self:
        kb_ids: dict[str, str] = {}
        types: set[str] = set()
        schemes: set[Scheme] = set()
        fillers = defaultdict(list)
        for annotation in annotations:
            schemes.add(annotation.scheme)
            for fact in annotation.facts or ():
                kb_ids[fact.label] = kb_ids.get(fact.label) or fact.kb_id
            for role, index in (pair for record in annotation.tuples or () for pair in record.roles):
                fillers[role].append(annotation.entities[index].label)
            for entity in annotation.entities:
                types.update([entity.label], (mention.label for mention in entity.mentions))
        labels = dict(sorted(kb_ids.items()))
        roles = tuple((role, commonest(own)) for role, own in fillers.items())
        return cls(tuple(labels), tuple(labels.values()), tuple(sorted(types - {""})), _loosest(schemes), roles)

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        scheme = Scheme(
            tuple(map(tuple, data.get("type_pairs", ()))),
            tuple(data.get("undirected", ())),
            data.get("single_label", False),
        )
        roles = tuple(map(tuple, data.get("roles", ())))
        return cls(tuple(data["labels"]), tuple(data["labels"].values()), tuple(data["types"]), scheme, roles)

    def to_data(self) -> dict[str, Any]:
        rules = {name: value for name, value in (self.scheme._asdict() | {"roles": self.roles}).items() if value}
        return {"labels": dict(zip(self.labels, self.kb_ids, strict=True)), "types": list(self.types)} | rules

    def with_labels(self, labels: Iterable[str]) -> "Schema":
        new = tuple(label for label in dict.fromkeys(labels) if label not in self.labels)
        return replace(self, labels=self.labels + new, kb_ids=self.kb_ids + ("",) * len(new))

    def with_ids_of(self, other: "Schema") -> "Schema":
        """A label that has no knowledge-base id takes that of its namesake."""
        theirs = other.to_data()["labels"]
        kb_ids = (kb_id or theirs.get(label, "") for label, kb_id in zip(self.labels, self.kb_ids, strict=True))
        return replace(self, kb_ids=tuple(kb_ids))

    def label(self, name: str) -> str:
        """The label that is meant by a label or a knowledge-base id."""
        return self.labels[self.label_id(name)]

    def label_id(self, label: str) -> int:
        """The index of a label, which may be given by its knowledge-base id."""
        if label in self._label_ids:
            return self._label_ids[label]
        # With its words sorted, "birthplace" is closer to "place_of_birth" than to any other label.
        by_words = {"".join(sorted(known.split("_"))): known for known in self.labels}
        nearest = get_close_matches("".join(sorted(label.lower().split("_"))), by_words, n=1)
        hint = f" Did you mean {by_words[nearest[0]]!r}?" if nearest else ""
        raise ValueError(f'Unknown relation label {label!r}.{hint} See nlp.get_pipe("doc_relations").labels.')

    def type_id(self, label: str) -> int:
        """One more than the index of an entity type or of its broad kind; 0 if neither is known."""
        return self._type_ids.get(label) or self._type_ids.get(kind_of(label) or label.upper(), 0)

    def type_name(self, type_id: int) -> str:
        return self.types[type_id - 1] if type_id else ""

    @cached_property
    def _label_ids(self) -> dict[str, int]:
        return {name: i for names in (self.kb_ids, self.labels) for i, name in enumerate(names) if name}

    @cached_property
    def _type_ids(self) -> dict[str, int]:
        return {name: i for case in (str.upper, str) for i, name in enumerate(map(case, self.types), start=1)}


def _loosest(schemes: set[Scheme]) -> Scheme:
    """What allows all that any of the schemes allows."""
    limited = all(scheme.type_pairs for scheme in schemes)
    return Scheme(
        tuple(sorted({pair for scheme in schemes for pair in scheme.type_pairs if limited})),
        tuple(sorted({label for scheme in schemes for label in scheme.undirected})),
        bool(schemes) and all(scheme.single_label for scheme in schemes),
    )
