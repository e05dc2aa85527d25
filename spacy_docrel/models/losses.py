"""How logits become a loss and a decision. Column 0 of the logits stands for "no relation"."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.util import registry
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, logsigmoid

from .schema import Schema

MIN_NEGATIVES = 20


class RelationLoss:
    @property
    def task(self) -> "RelationLoss":
        """The loss that decides the margins. It is this one, unless this one wraps another."""
        return self

    @property
    def scope(self) -> Literal["pair", "window", "batch"]:
        """What must pass through the network at once."""
        return "pair"

    def __call__(self, logits: Tensor, gold: Tensor) -> Tensor:
        """logits: (pair, 1 + label). gold: (pair, label), from 0 to 1. Returns (pair,)."""
        raise NotImplementedError

    def margins(self, logits: Tensor) -> Tensor:
        """(pair, label): log-odds that are positive where the model predicts the label."""
        raise NotImplementedError

    def sample(self, related: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Which of a window's pairs to train on, given which have a relation."""
        return np.ones_like(related)

    def weight(self, pair_count: int) -> float:
        """How much each pair counts in a window that has so many."""
        return 1.0

    def penalty(self, logits: Tensor, entities: Tensor, schema: Schema, step: int) -> Tensor | float:
        """What the pairs cost together, whatever their labels. entities: (pair, 2), equal for the same entity."""
        return 0.0


@dataclass(frozen=True)
class ThresholdLoss(RelationLoss):
    """Each label competes with a threshold that the model predicts for the pair.

    Pairs grow with the square of the entities, so long documents would drown out short ones.
    `balance` goes from 0, where all pairs count alike, to 1, where all windows do.
    """

    positive_weight: float = 2.0
    balance: float = 0.33

    def __call__(self, logits: Tensor, gold: Tensor) -> Tensor:
        weight = logits.new_tensor(self.positive_weight)
        return binary_cross_entropy_with_logits(self.margins(logits), gold, pos_weight=weight, reduction="none").sum(-1)

    def margins(self, logits: Tensor) -> Tensor:
        return logits[:, 1:] - logits[:, :1]

    def weight(self, pair_count: int) -> float:
        return pair_count**-self.balance


@dataclass(frozen=True)
class FocalLoss(RelationLoss):
    """The adaptive focal loss of Tan, He, Bing and Ng (2022). A true label weighs base_weight + (1 - p) ** gamma.

    Each true label competes with the pair's threshold alone, and the false ones compete with it together.
    """

    gamma: float = 1.0
    base_weight: float = 1.0

    def __call__(self, logits: Tensor, gold: Tensor) -> Tensor:
        margins = self.margins(logits)
        # As an exponential, the power keeps a finite gradient where p reaches 1.
        weights = self.base_weight + (self.gamma * logsigmoid(-margins)).exp()
        false = torch.nn.functional.pad(margins + (1 - gold).log(), (1, 0)).logsumexp(-1)
        return false - (gold * weights * logsigmoid(margins)).sum(-1)

    def margins(self, logits: Tensor) -> Tensor:
        return logits[:, 1:] - logits[:, :1]


@dataclass(frozen=True)
class SigmoidLoss(RelationLoss):
    """Independent labels. "No relation" is trained like the others, and ignored in prediction."""

    negatives_per_positive: float | None = None

    def __call__(self, logits: Tensor, gold: Tensor) -> Tensor:
        return binary_cross_entropy_with_logits(logits, _with_no_relation(gold), reduction="none").sum(-1)

    def margins(self, logits: Tensor) -> Tensor:
        return logits[:, 1:]

    def sample(self, related: NDArray[np.bool_]) -> NDArray[np.bool_]:
        if self.negatives_per_positive is None:
            return super().sample(related)
        wanted = max(MIN_NEGATIVES, round(self.negatives_per_positive * int(related.sum())))
        kept = related.copy()
        kept[np.random.permutation(np.flatnonzero(~related))[:wanted]] = True
        return kept


@dataclass(frozen=True)
class SoftmaxLoss(RelationLoss):
    """At most one label a pair: only the best class has a positive margin."""

    def __call__(self, logits: Tensor, gold: Tensor) -> Tensor:
        classes = _with_no_relation(gold)
        return cross_entropy(logits, classes / classes.sum(-1, keepdim=True), reduction="none")

    def margins(self, logits: Tensor) -> Tensor:
        best, second = logits.topk(2).values.chunk(2, dim=-1)
        return (logits - torch.where(logits == best, second, best))[:, 1:]


def _with_no_relation(gold: Tensor) -> Tensor:
    return torch.cat([1 - gold.amax(-1, keepdim=True), gold], dim=-1)


@registry.losses("spacy_docrel.ThresholdLoss.v1")
def make_threshold_loss(*, positive_weight: float = 2.0, balance: float = 0.33) -> RelationLoss:
    return ThresholdLoss(positive_weight, balance)


@registry.losses("spacy_docrel.FocalLoss.v1")
def make_focal_loss(*, gamma: float = 1.0, form: Literal["code", "paper"] = "code") -> RelationLoss:
    return FocalLoss(gamma, base_weight=float(form == "code"))


@registry.losses("spacy_docrel.SigmoidLoss.v1")
def make_sigmoid_loss(*, negatives_per_positive: float | None = None) -> RelationLoss:
    return SigmoidLoss(negatives_per_positive)


@registry.losses("spacy_docrel.SoftmaxLoss.v1")
def make_softmax_loss() -> RelationLoss:
    return SoftmaxLoss()
