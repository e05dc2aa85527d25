"""What an architecture must provide."""

from typing import NamedTuple

from torch import Tensor, nn

from ..graph import DocumentGraph, Pairs


class PairScores(NamedTuple):
    logits: Tensor
    """(pair, 1 + label)"""
    vectors: Tensor
    """(pair, width): what the logits were computed from."""
    sentence_weights: Tensor | None = None
    """(pair, sentence): where the model looked, if it can tell. Labelled evidence guides these."""


class PairScorer(nn.Module):
    """Scores entity pairs. It is built from an `Encoder`, a `Schema` and its own settings."""

    width: int
    """Of the pair vectors."""
    compiles: bool = False
    """Whether `forward` can be exported: no shape and no branch in it depends on a tensor's values."""

    def forward(self, words: Tensor, graph: DocumentGraph, pairs: Pairs) -> PairScores:
        """words: (window, word, width), from the encoder."""
        raise NotImplementedError
