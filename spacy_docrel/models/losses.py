"""The losses that a config can name."""

from spacy.util import registry

from ..layers.losses import RelationLoss, SigmoidLoss, SoftmaxLoss, ThresholdLoss


@registry.losses("spacy_docrel.ThresholdLoss.v1")
def make_threshold_loss(*, positive_weight: float = 2.0, balance: float = 0.33) -> RelationLoss:
    return ThresholdLoss(positive_weight, balance)


@registry.losses("spacy_docrel.SigmoidLoss.v1")
def make_sigmoid_loss(*, negatives_per_positive: float | None = None) -> RelationLoss:
    return SigmoidLoss(negatives_per_positive)


@registry.losses("spacy_docrel.SoftmaxLoss.v1")
def make_softmax_loss() -> RelationLoss:
    return SoftmaxLoss()
