"""Lining predicted clusters of mentions up with gold entities, as SciREX's scorer does."""

from collections import Counter
from collections.abc import Iterable

from ..annotations import Annotation, EntityRecord
from ..annotations.projection import mostly_overlapping
from ..text import Words

WordRange = tuple[int, int]


def word_ranges(words: Words, entity: EntityRecord) -> list[WordRange]:
    first, stop = words.locate([(mention.start, mention.end) for mention in entity.mentions])
    return list(zip(first.tolist(), stop.tolist(), strict=True))


class GoldClusters:
    """The gold entities that take part in a tuple."""

    def __init__(self, words: Words, gold: Annotation) -> None:
        ranges = [word_ranges(words, entity) for entity in gold.entities]
        salient = sorted({index for record in gold.tuples or () for _, index in record.roles})
        self.ranges = {index: set(ranges[index]) for index in salient}
        self.judged = [index in self.ranges or len(own) > 1 for index, own in enumerate(ranges)]
        """For every entity, whether its mentions were joined. A corpus may leave that undone for the rest."""
        self._all = sorted({span for own in ranges for span in own})

    def overlaps(self, cluster: Iterable[WordRange]) -> Counter[int]:
        """For each gold entity that has any of a cluster's mentions, the share of them that it has."""
        spans = {self._snap((first, stop)) for first, stop in cluster}
        return +Counter({index: len(spans & own) / (len(spans) or 1) for index, own in self.ranges.items()})

    def match(self, cluster: Iterable[WordRange]) -> int | None:
        """The gold entity that has more than half of a cluster's mentions."""
        return next((index for index, share in self.overlaps(cluster).most_common(1) if share > 0.5), None)

    def _snap(self, span: WordRange) -> WordRange:
        """The first gold mention that mostly overlaps this one, or else itself."""
        return next(mostly_overlapping(span, self._all), span)
