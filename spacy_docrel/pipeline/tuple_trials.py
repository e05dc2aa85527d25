"""Running the stages on annotated documents, with and without gold input, to score them and to tune them."""

from collections.abc import Callable, Sequence

import numpy as np

from ..annotations import Annotation, EntityRecord
from ..entities.matching import word_ranges
from ..entities.phrases import Phrases
from ..entities.shortlist import Shortlist
from ..entities.tuples import is_named
from ..models.mentions import locate_entities
from ..scoring.metrics import prf
from ..scoring.tuples import PRF, Comparison, score_clusters, score_pooled, score_stages
from .tuple_extraction import Entities, Stages

THRESHOLDS = np.linspace(0.001, 0.999, 100)
SMOOTHING = 0.1


class Trial:
    """What the stages make of one annotated document, before any threshold. It does not keep the encoder's states."""

    def __init__(self, stages: Stages, gold: Annotation, mentions: str, shortlist: Shortlist) -> None:
        roles = [role for role, _ in stages.schema.roles]
        blank = Comparison.prepare(stages.words, gold, roles, stages.network.arity)

        def run(entities: Entities, chosen: Sequence[int]) -> Comparison:
            predicted = Annotation(entities, tuples=stages.relate(entities, chosen, 0.0))
            return blank._replace(predicted=predicted, salient=chosen)

        found = stages.judge(stages.find_entities(mentions))
        merged = _merge_by_gold(found, blank)
        self.end_to_end = run(found, shortlist(found))
        self.gold_saliency = run(merged, range(len(merged)))
        self.gold_input = run(gold.entities, [i for i in blank.clusters.ranges if is_named(gold.entities[i])])
        self.links = _count_links(stages, gold, blank.clusters.judged)


def score_settings(trials: Sequence[Trial], threshold: float) -> dict[str, dict[str, PRF]]:
    """For each of the three settings, the precision, recall and F1 of each stage."""
    end_to_end = score_stages([trial.end_to_end.above(threshold) for trial in trials])
    gold_saliency = score_stages([trial.gold_saliency.above(threshold) for trial in trials])
    given = [trial.gold_input.above(threshold) for trial in trials]
    del gold_saliency["mentions"]
    return {
        "gold_input": {
            "mentions": end_to_end.pop("mentions"),
            "coreference": prf(*np.sum([trial.links for trial in trials], axis=0).tolist()),
            "binary": score_pooled(given, 2),
            "tuples": score_pooled(given),
        },
        "end_to_end": end_to_end,
        "gold_saliency": gold_saliency,
    }


def tune_thresholds(trials: Sequence[Trial], shortlist: Shortlist) -> tuple[float, float]:
    """The thresholds for tuples, by their F1 on gold entities, and for saliency, by the clusters' F1 end to end."""

    def tuples(threshold: float) -> PRF:
        return score_pooled([trial.gold_input.above(threshold) for trial in trials])

    def clusters(threshold: float) -> PRF:
        choose = shortlist._replace(threshold=threshold)
        comparisons = (trial.end_to_end for trial in trials)
        return score_clusters([own._replace(salient=choose(own.predicted.entities)) for own in comparisons])

    return _best_threshold(tuples), _best_threshold(clusters)


def _best_threshold(score: Callable[[float], PRF]) -> float:
    """A few dozen documents give a jagged curve, so this takes the top of a smoothed one."""
    kernel = np.exp(-0.5 * ((THRESHOLDS[:, None] - THRESHOLDS) / SMOOTHING) ** 2)
    smoothed = (kernel @ [score(threshold)["f"] for threshold in THRESHOLDS.tolist()] / kernel.sum(1)).round(3)
    best = THRESHOLDS[smoothed == smoothed.max()]
    return round(float(best[len(best) // 2]), 3)


def _merge_by_gold(entities: Entities, comparison: Comparison) -> Entities:
    """Each entity joins the gold salient one that it overlaps most. The rest are dropped."""
    merged: dict[int, EntityRecord] = {}
    for entity in entities:
        for index, _ in comparison.clusters.overlaps(word_ranges(comparison.words, entity)).most_common(1):
            so_far = merged.get(index) or comparison.gold.entities[index]._replace(mentions=())
            merged[index] = so_far._replace(mentions=tuple(sorted(so_far.mentions + entity.mentions)))
    return tuple(merged.values())


def _count_links(stages: Stages, gold: Annotation, judged: Sequence[bool]) -> tuple[int, int, int]:
    """Of the labelled pairs of gold mentions: how many are rightly linked, linked, and linked in the gold.

    As in the paper, a pair is of one type or of one text, and two mentions of one text are linked.
    """
    clusters = locate_entities(stages.words, gold.entities, stages.schema)
    phrases = Phrases.from_clusters(stages.words, clusters)
    if not len(phrases):
        return 0, 0, 0
    predicted = (stages.link(phrases) > 0).cpu().numpy()
    linked, labelled = phrases.count_links(clusters, judged)
    alike = int((phrases.counts * (phrases.counts - 1)).sum()) // 2
    return alike + int(linked[predicted].sum()), alike + int(labelled[predicted].sum()), alike + int(linked.sum())
