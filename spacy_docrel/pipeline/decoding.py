"""From the scores of a document's windows to its facts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..annotations import Fact
from ..models import Schema
from ..models.predictor import WindowScores
from ..scoring.calibration import Calibration
from ..text import Words

DECIMALS = 4
NEAR, DOUBT = 5, 0.35
"""A text of several windows changes its subject, so there a margin loses DOUBT for each sentence of gap past NEAR."""


@dataclass(frozen=True)
class Decoder:
    schema: Schema
    calibration: Calibration
    threshold: float
    label_ids: Sequence[int]

    @property
    def floor(self) -> float:
        """The margin below which no score reaches the threshold, even after rounding."""
        score = self.threshold - 10**-DECIMALS
        return float(self.calibration.margins(np.array(score))) if score > 0 else -np.inf

    def __call__(self, words: Words, windows: Sequence[WindowScores]) -> tuple[Fact, ...]:
        """A fact that several windows score takes the highest score, and that window's evidence."""
        best: dict[tuple[int, int, int], tuple[float, np.ndarray]] = {}
        for window, pairs, margins, evidence in windows:
            if len(windows) > 1:
                margins = margins - DOUBT * (window.sentence_gaps()[*pairs.T, None] - NEAR).clip(min=0)
            scores = self.calibration.scores(margins[:, self.label_ids]).round(DECIMALS)
            cited = (evidence > 0) | (evidence == evidence.max(1, keepdims=True))
            entities = window.entities[pairs].tolist()
            for pair, column in np.argwhere(scores >= self.threshold).tolist():
                head, tail = entities[pair]
                key, score = (head, tail, self.label_ids[column]), float(scores[pair, column])
                if key not in best or score > best[key][0]:
                    best[key] = score, window.sentences[cited[pair]]
        labels, kb_ids = self.schema.labels, self.schema.kb_ids
        return tuple(
            Fact(head, labels[label], tail, kb_ids[label], score, tuple(map(words.sentence_offsets, sentences)))
            for (head, tail, label), (score, sentences) in sorted(best.items())
        )
