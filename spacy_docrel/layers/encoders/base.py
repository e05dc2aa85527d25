from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from ...text import Words
from ..pooling import pool_mean


class Context(nn.Module):
    """The part of an encoder that runs on a window, after an architecture has added its entity features.

    This one changes nothing, for encoders whose states are contextual already.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """states: (sequence, word, input width). mask: (sequence, word). Returns (sequence, word, width)."""
        return states

    def summarise(self, states: Tensor, mask: Tensor) -> Tensor:
        """One vector for each sequence of this layer's output: (sequence, width)."""
        return pool_mean(states, mask[:, None])[:, 0]


class Encoder(nn.Module):
    """Gives each word of a document a vector that does not depend on the entities."""

    width: int
    rate_scale: float = 1.0
    """This encoder's learning rate, as a share of the optimiser's."""

    def forward(self, texts: Sequence[Words]) -> list[Tensor]:
        """One (word, width) tensor for each text. No text is empty."""
        raise NotImplementedError

    def context(self, feature_width: int = 0) -> Context:
        """A new layer that reads this encoder's vectors, each followed by `feature_width` features."""
        return Context(self.width + feature_width)

    def assets(self) -> dict[str, Any]:
        """What it takes, besides the config and the weights, to rebuild this encoder offline. JSON data."""
        return {}
