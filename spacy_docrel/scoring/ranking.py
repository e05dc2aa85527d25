"""Predictions in order of falling score: the precision-recall curve, and where to cut it."""

from collections.abc import Sequence

import numpy as np

from .outcomes import Predicted


class Ranking:
    """Each array's item k describes the first k + 1 predictions."""

    def __init__(self, predicted: Sequence[Predicted], gold_count: int) -> None:
        ranked = sorted(predicted, key=lambda fact: -fact.score)
        self.scores = np.array([fact.score for fact in ranked])
        count = np.arange(1, len(ranked) + 1)
        correct = np.cumsum([fact.gold is not None for fact in ranked])
        seen = np.cumsum([fact.seen for fact in ranked])
        self.precision = correct / count
        self.ign_precision = (correct - seen) / np.maximum(count - seen, 1)
        self.recall = correct / max(gold_count, 1)
        self.f1 = 2 * correct / (count + gold_count)

    def area(self, precision: np.ndarray) -> float:
        """By trapezoids, with no point added at recall 0, as DocRED's baselines do."""
        return float((np.diff(self.recall) * (precision[1:] + precision[:-1]) / 2).sum())

    def threshold(self, precision: float | None = None) -> float:
        """The lowest score to keep: for the best F1, or for the most recall at a wanted precision."""
        if not self.f1.any():
            raise ValueError("The model finds no correct fact in these documents, so no threshold can be chosen.")
        following = np.append(self.scores[1:], 0)
        cuts = np.flatnonzero(self.scores > following)
        if precision is None:
            best = cuts[self.f1[cuts].argmax()]
        elif len(precise := cuts[self.precision[cuts] >= precision]):
            best = precise[self.recall[precise].argmax()]
        else:
            highest = self.precision[cuts].max()
            raise ValueError(f"No threshold reaches a precision of {precision}; the highest is {highest:.3f}.")
        return float(self.scores[best] + following[best]) / 2
