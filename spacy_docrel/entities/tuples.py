"""The tuples that a document's entities could form, and the evidence for each."""

from collections.abc import Iterable, Sequence
from itertools import combinations, product

import numpy as np

from ..annotations import Annotation, EntityRecord
from ..text import Ints

SLOTS = 4
"""The most roles that a tuple can have."""
EMPTY = -1


Roles = Sequence[tuple[str, str]]
"""The name and the entity type of each slot in use."""


def list_candidates(labels: Sequence[str], roles: Roles, arity: int) -> Ints:
    """(candidate, slot): each way to fill `arity` of the roles with distinct entities. The other slots are EMPTY.

    labels: the entities' types.
    """
    fillers = [[i for i, label in enumerate(labels) if label == wanted] for _, wanted in roles]
    rows = [
        row
        for used in combinations(range(len(roles)), arity)
        for row in product(*(fillers[slot] if slot in used else [EMPTY] for slot in range(SLOTS)))
        if len(set(row) - {EMPTY}) == arity
    ]
    return np.array(rows, dtype=np.int64).reshape(-1, SLOTS)


def name_roles(candidate: Iterable[int], roles: Roles, entities: Sequence[int]) -> tuple[tuple[str, int], ...]:
    """A candidate as the roles of a `TupleRecord`. entities: the index that each of its own indices stands for."""
    return tuple((role, entities[i]) for (role, _), i in zip(roles, candidate, strict=False) if i != EMPTY)


def is_named(entity: EntityRecord) -> bool:
    return any(mention.named for mention in entity.mentions)


def gold_candidates(gold: Annotation, roles: Roles, arity: int) -> tuple[list[int], Ints, list[bool]]:
    """The entities of the gold tuples that the text names, their candidates, and whether each is part of a tuple."""
    tuples = [set(record.roles) for record in gold.tuples or ()]
    chosen = sorted({index for own in tuples for _, index in own if is_named(gold.entities[index])})
    candidates = list_candidates([gold.entities[index].label for index in chosen], roles, arity)
    true = {frozenset(part) for own in tuples for part in combinations(own, arity)}
    return chosen, candidates, [frozenset(name_roles(row, roles, chosen)) in true for row in candidates.tolist()]


def choose_evidence(sentences: Sequence[Ints]) -> list[int]:
    """A few sentences that between them mention each entity of a tuple, given where each is mentioned.

    The first has the most of them. Each next one has the most of the rest, and is the nearest of those.
    """
    missing, chosen = [set(own.tolist()) for own in sentences], list[int]()

    def rank(sentence: int) -> tuple[int, int]:
        return -sum(sentence in own for own in missing), abs(sentence - (chosen[0] if chosen else 0))

    while missing:
        chosen.append(min(sorted(set().union(*missing)), key=rank))
        missing = [own for own in missing if chosen[-1] not in own]
    return sorted(chosen)
