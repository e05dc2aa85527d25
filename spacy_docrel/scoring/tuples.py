"""SciREX's metrics."""

import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations
from statistics import fmean
from typing import Any, NamedTuple, Self

from spacy.training import Example
from spacy.util import registry

from ..annotations import DEFAULT_KEY, Annotation, TupleRecord, read_annotation
from ..entities.matching import GoldClusters, word_ranges
from ..entities.shortlist import Shortlist
from ..text import Words
from .metrics import harmonic, prf, ratio
from .outcomes import is_for_others, read_gold

PRF = dict[str, float]
Filled = frozenset[tuple[str, int]]
"""Some roles, each with its entity."""


class Comparison(NamedTuple):
    """One document's gold annotation, and a prediction."""

    words: Words
    gold: Annotation
    clusters: GoldClusters
    arity: int
    predicted: Annotation = Annotation()
    salient: Sequence[int] = ()
    """The predicted entities that count as salient."""

    @classmethod
    def prepare(cls, words: Words, gold: Annotation, roles: Collection[str], arity: int) -> Self:
        """Only these roles of the gold tuples count."""
        tuples = tuple(TupleRecord(tuple(own for own in t.roles if own[0] in roles)) for t in gold.tuples or ())
        gold = replace(gold, tuples=tuples)
        return cls(words, gold, GoldClusters(words, gold), arity)

    def above(self, threshold: float) -> Self:
        tuples = tuple(record for record in self.predicted.tuples or () if record.score >= threshold)
        return self._replace(predicted=replace(self.predicted, tuples=tuples))

    def match(self, index: int) -> int:
        """A predicted entity's gold one, or else a negative number of its own."""
        entity = self.predicted.entities[index]
        if index in self.clusters.ranges and entity.mentions and entity[:3] == self.gold.entities[index][:3]:
            return index  # It was given, and another gold entity may have the very same mentions.
        found = self.clusters.match(word_ranges(self.words, entity))
        return -1 - index if found is None else found


@registry.scorers("spacy_docrel.TupleScorer.v1")
def make_tuple_scorer() -> Callable[..., dict[str, Any]]:
    return score_tuples


def score_tuples(
    examples: Iterable[Example],
    *,
    key: str = DEFAULT_KEY,
    shortlist: Shortlist | None = None,
    roles: Collection[str] = (),
    arity: int | None = None,
    **_: Any,
) -> dict[str, Any]:
    """The scores of the predicted Docs as they are annotated, each from 0 to 1.

    roles, arity: what the model predicts. By default, tuples of all the gold roles.
    """
    examples = list(examples)
    if is_for_others(examples, key, "tuples"):
        warnings.warn("No document has gold tuples, so those are not scored.", stacklevel=1)
        return {}
    golds, comparisons = labelled(examples, key), []
    roles = roles or {role for _, gold in golds for record in gold.tuples or () for role, _ in record.roles}
    for example, gold in golds:
        predicted = read_annotation(example.predicted, key) or Annotation()
        blank = Comparison.prepare(Words.from_doc(example.reference), gold, roles, arity or len(roles))
        comparisons.append(blank._replace(predicted=predicted, salient=(shortlist or Shortlist())(predicted.entities)))
    return {
        f"tuple_{part}" if stage == "tuples" else f"tuple_{stage}_{part}": value
        for stage, scores in score_stages(comparisons).items()
        for part, value in scores.items()
    }


def score_stages(comparisons: Sequence[Comparison]) -> dict[str, PRF]:
    return {
        "mentions": score_mentions(comparisons),
        "clusters": score_clusters(comparisons),
        "binary": score_averaged(comparisons, 2),
        "tuples": score_averaged(comparisons),
    }


def labelled(examples: Iterable[Example], key: str) -> list[tuple[Example, Annotation]]:
    golds = ((example, read_gold(example, key)) for example in examples)
    found = [(example, gold) for example, gold in golds if gold is not None and gold.tuples is not None]
    if not found:
        raise ValueError("No document has gold tuples, so there is nothing to score.")
    return found


def score_mentions(comparisons: Sequence[Comparison]) -> PRF:
    """Exact span and type, pooled over the documents and averaged over the types."""
    ours, theirs = (
        {(i, *m[:3]) for i, annotation in enumerate(side) for entity in annotation.entities for m in entity.mentions}
        for side in ([c.predicted for c in comparisons], [c.gold for c in comparisons])
    )
    correct, predicted, gold = (Counter(mention[-1] for mention in side) for side in (ours & theirs, ours, theirs))
    return _mean([prf(correct[label], predicted[label], gold[label]) for label in sorted(gold)])


def score_clusters(comparisons: Sequence[Comparison]) -> PRF:
    """Averaged over the documents. Gold entities with no mention count as misses."""
    scores = []
    for comparison in (c for c in comparisons if c.clusters.ranges):
        matched = [index for index in map(comparison.match, comparison.salient) if index >= 0]
        precision = ratio(len(matched), len(comparison.salient))
        recall = ratio(len(set(matched)), len(comparison.clusters.ranges))
        scores.append({"p": precision, "r": recall, "f": harmonic(precision, recall)})
    return _mean(scores)


def score_averaged(comparisons: Sequence[Comparison], arity: int | None = None) -> PRF:
    """Averaged over each document's sets of so many roles, apart from those with nothing to find."""
    return _mean([prf(*counts) for c in comparisons for counts in count_projections(c, arity) if counts[2]])


def score_pooled(comparisons: Sequence[Comparison], arity: int | None = None) -> PRF:
    """Over all documents' tuples at once, as the paper does for gold entities."""
    counts = [own for comparison in comparisons for own in count_projections(comparison, arity)]
    return prf(*(sum(own[i] for own in counts) for i in range(3)))


def count_projections(comparison: Comparison, arity: int | None) -> Iterator[tuple[int, int, int]]:
    """For each set of so many roles: how many of the distinct projections onto it are correct, predicted and gold.

    A gold one that has an entity with no mention is left out.
    """
    predicted, gold = comparison.predicted.tuples or (), comparison.gold.tuples or ()
    arity, match = arity or comparison.arity, cache(comparison.match)
    ours = _project((TupleRecord(tuple((role, match(i)) for role, i in record.roles)) for record in predicted), arity)
    theirs = {own for own in _project(gold, arity) if all(comparison.clusters.ranges[index] for _, index in own)}
    counts = [Counter(frozenset(role for role, _ in own) for own in side) for side in (ours & theirs, ours, theirs)]
    return ((counts[0][roles], counts[1][roles], counts[2][roles]) for roles in counts[1] | counts[2])


def _project(tuples: Iterable[TupleRecord], arity: int) -> set[Filled]:
    return {frozenset(part) for record in tuples for part in combinations(record.roles, arity)}


def _mean(scores: Sequence[PRF]) -> PRF:
    return {part: fmean(own[part] for own in scores) if scores else 0.0 for part in "prf"}
