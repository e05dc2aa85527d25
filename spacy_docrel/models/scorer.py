"""What an architecture must provide."""

from collections.abc import Iterable
from typing import NamedTuple

from torch import Tensor, nn

from ..graph import DocumentGraph, Pairs
from ..layers.encoders import Encoder
from ..layers.evidence import EvidenceModel, EvidenceScorer

ATTENTION_WEIGHT = 0.3


class PairScores(NamedTuple):
    logits: Tensor
    """(pair, 1 + label)"""
    vectors: Tensor
    """(pair, width): what the logits were computed from."""
    sentence_weights: Tensor | None = None
    """(pair, sentence): where the model looked, if it can tell."""
    kept_words: Tensor | None = None
    """(pair, word), boolean: the words that the model relied on, if it chooses among them."""
    penalty: Tensor | None = None
    """(pair,): a part of the loss that needs no labels."""


class PairScorer(nn.Module):
    """Scores entity pairs. It is built from an `Encoder`, a `Schema` and its own settings."""

    width: int
    """Of the pair vectors."""
    compiles: bool = False
    """Whether `forward` can be exported: no shape and no branch in it depends on a tensor's values."""
    recomputes: bool = False
    """Whether `forward` has dropout within `for_each_chunk`."""
    prunes: bool = False
    """Whether `forward` may tell which words it kept."""

    def forward(self, words: Tensor, graph: DocumentGraph, pairs: Pairs) -> PairScores:
        """words: (window, word, width), from the encoder."""
        raise NotImplementedError

    def survey(self, graphs: Iterable[DocumentGraph]) -> None:
        """Look over some training windows before the first step."""

    def evidence_model(self, encoder: Encoder) -> EvidenceModel:
        return EvidenceScorer(encoder.width, self.width)

    def attention_loss(self, weights: Tensor, sentences: Tensor, cited: Tensor, related: Tensor) -> Tensor:
        """Draws the sentence weights to the labelled evidence. `related` and the result are (pair,).

        The others are (pair, sentence): the weights, the real sentences, and the evidence.
        """
        return -ATTENTION_WEIGHT * (cited * (weights + 1e-8).log()).sum(-1) / cited.sum(-1).clamp(min=1)
