from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Any, Self

from ..annotations import Annotation
from ..entities.kinds import kind_of


@dataclass(frozen=True)
class Schema:
    """The relation labels, their knowledge-base ids, and the entity types that a model knows."""

    labels: tuple[str, ...] = ()
    kb_ids: tuple[str, ...] = ()
    types: tuple[str, ...] = ()

    @classmethod
    def from_annotations(cls, annotations: Iterable[Annotation]) -> Self:
        kb_ids: dict[str, str] = {}
        types: set[str] = set()
        for annotation in annotations:
            for fact in annotation.facts or ():
                kb_ids[fact.label] = kb_ids.get(fact.label) or fact.kb_id
            for entity in annotation.entities:
                types.update([entity.label], (mention.label for mention in entity.mentions))
        return cls.from_data({"labels": dict(sorted(kb_ids.items())), "types": sorted(types - {""})})

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        return cls(tuple(data["labels"]), tuple(data["labels"].values()), tuple(data["types"]))

    def to_data(self) -> dict[str, Any]:
        return {"labels": dict(zip(self.labels, self.kb_ids, strict=True)), "types": list(self.types)}

    def with_labels(self, labels: Iterable[str]) -> "Schema":
        new = tuple(label for label in dict.fromkeys(labels) if label not in self.labels)
        return Schema(self.labels + new, self.kb_ids + ("",) * len(new), self.types)

    def with_ids_of(self, other: "Schema") -> "Schema":
        """A label that has no knowledge-base id takes that of its namesake."""
        theirs = other.to_data()["labels"]
        kb_ids = (kb_id or theirs.get(label, "") for label, kb_id in zip(self.labels, self.kb_ids, strict=True))
        return Schema(self.labels, tuple(kb_ids), self.types)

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
        return self._type_ids.get(label) or self._type_ids.get(kind_of(label), 0)

    @cached_property
    def _label_ids(self) -> dict[str, int]:
        return {name: i for names in (self.kb_ids, self.labels) for i, name in enumerate(names) if name}

    @cached_property
    def _type_ids(self) -> dict[str, int]:
        return {label: i for i, label in enumerate(self.types, start=1)}
