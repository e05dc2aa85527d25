"""Making a score the probability that its fact is correct."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .outcomes import Predicted

BINS = 10
LOWEST_JUDGED = 0.1
PRIOR = 5.0
"""The pull towards changing nothing. It keeps a fit to a handful of facts sane."""


class Calibration(NamedTuple):
    """Platt scaling: a score is the sigmoid of `scale * margin + shift`."""

    scale: float = 1.0
    shift: float = 0.0

    def scores(self, margins: np.ndarray) -> np.ndarray:
        return np.exp(-np.logaddexp(0, -(self.scale * margins.astype(float) + self.shift)))

    def margins(self, scores: np.ndarray) -> np.ndarray:
        scores = scores.clip(1e-5, 1 - 1e-5)
        return (np.log(scores / (1 - scores)) - self.shift) / self.scale

    @classmethod
    def fit(cls, margins: np.ndarray, correct: np.ndarray) -> "Calibration":
        """Logistic regression. Each step minimises a quadratic upper bound on the loss, so it cannot diverge."""
        inputs, identity = np.stack([margins, np.ones_like(margins)]), np.array(cls())
        step = np.linalg.inv(inputs @ inputs.T / 4 + PRIOR * np.eye(2))
        weights = identity
        for _ in range(200):
            weights = weights - step @ (
                inputs @ (cls(*weights).scores(margins) - correct) + PRIOR * (weights - identity)
            )
        return cls(max(round(float(weights[0]), 6), 0.1), round(float(weights[1]), 6))


def calibration_error(predicted: Sequence[Predicted]) -> float:
    """The expected gap between score and precision, over ten bins, for facts scored above 0.1."""
    judged = [fact for fact in predicted if fact.score > LOWEST_JUDGED]
    scores = np.array([fact.score for fact in judged])
    gaps = scores - np.array([fact.gold is not None for fact in judged])
    bins = np.minimum(scores * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, weights=gaps)).sum() / max(len(judged), 1))
