"""Making a score the probability that its fact is correct."""

from collections.abc import Sequence

import numpy as np

from .outcomes import Predicted

BINS = 10
LOWEST_JUDGED = 0.1


def calibration_error(predicted: Sequence[Predicted]) -> float:
    """The expected gap between score and precision, over ten bins, for facts scored above 0.1."""
    judged = [fact for fact in predicted if fact.score > LOWEST_JUDGED]
    scores = np.array([fact.score for fact in judged])
    gaps = scores - np.array([fact.gold is not None for fact in judged])
    bins = np.minimum(scores * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, weights=gaps)).sum() / max(len(judged), 1))
