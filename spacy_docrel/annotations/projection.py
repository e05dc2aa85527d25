"""Gold facts over other entities than the gold ones, such as those that an entity recogniser finds."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from typing import TypeVar

from .records import Annotation, EntityRecord, Offsets

Ranged = TypeVar("Ranged", bound=tuple[int, ...])


def project_facts(gold: Annotation, entities: tuple[EntityRecord, ...]) -> Annotation:
    """Each entity takes the facts of the gold one that most of its names lie on. If there is none, it has no facts."""
    if entities == gold.entities:
        return gold
    counterparts = [_counterpart(entity, gold) for entity in entities]

    places = defaultdict(list)
    for i, index in enumerate(counterparts):
        places[index].append(i)

    facts = gold.facts and tuple(
        fact._replace(head=head, tail=tail)
        for fact in gold.facts
        for head in places[fact.head]
        for tail in places[fact.tail]
    )
    labelled = set(gold.labelled_pairs or ())
    pairs = gold.labelled_pairs and tuple(
        (head, tail)
        for (head, first), (tail, second) in permutations(enumerate(counterparts), 2)
        if first is None or second is None or (first, second) in labelled
    )
    return replace(gold, entities=entities, facts=facts, labelled_pairs=pairs)


def _counterpart(entity: EntityRecord, gold: Annotation) -> int | None:
    named = (mention[:2] for mention in entity.mentions if mention.named)
    votes = Counter(index for span in named for *_, index in mostly_overlapping(span, gold.mention_order))
    return max(votes, key=votes.__getitem__, default=None)


def mostly_overlapping(span: Offsets, others: Sequence[Ranged]) -> Iterator[Ranged]:
    """Of some sorted tuples that begin with a range, those whose intersection with `span` is over half of the union."""
    first, stop = span
    for other in others[bisect_left(others, (2 * first - stop,)) : bisect_left(others, (stop,))]:
        start, end = other[:2]
        if 2 * (min(stop, end) - max(first, start)) > max(stop, end) - min(first, start):
            yield other
