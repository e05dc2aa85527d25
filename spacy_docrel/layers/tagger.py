from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from .encoders import Context
from .indexed import TypeOutput

OUTSIDE, BEGIN, INSIDE = range(3)


class Tagged(NamedTuple):
    """A range of words and its type's index, which is 0 for an unknown type."""

    first: int
    stop: int
    type: int


class MentionTagger(nn.Module):
    """Finds mentions by BIO tags. Types are predicted apart, so that doubt over a type never splits a name."""

    def __init__(self, context: Context, types: int, *, hidden_width: int = 128) -> None:
        super().__init__()
        self.context = context
        self.hidden = nn.Conv1d(context.width, hidden_width, 3, padding=1)
        self.boundary = nn.Linear(hidden_width, 3)
        self.typing = TypeOutput(hidden_width, types)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """states: (word, width). Returns the logits of the tags, (word, 3), and of the types, (word, 1 + type)."""
        states = self.context(states[None], torch.ones_like(states[None, :, 0], dtype=torch.bool))[0]
        hidden = nn.functional.gelu(self.hidden(nn.functional.layer_norm(states, [self.context.width]).T)).T
        return self.boundary(hidden), self.typing(hidden)

    def loss(self, states: Tensor, mentions: Iterable[Tagged]) -> Tensor:
        """Cross-entropy, summed over the words. Of overlapping mentions, the first and then the longest counts."""
        tags, types = np.full(len(states), OUTSIDE), np.full(len(states), -100)
        for first, stop, type_id in sorted(mentions, key=lambda mention: (mention.first, -mention.stop)):
            if tags[first] == OUTSIDE:
                tags[first], tags[first + 1 : stop], types[first:stop] = BEGIN, INSIDE, type_id
        boundary, typing = (
            nn.functional.cross_entropy(logits, torch.from_numpy(gold).to(states.device), reduction="sum")
            for logits, gold in zip(self(states), (tags, types), strict=True)
        )
        return boundary + typing


def decode_mentions(tag_logits: np.ndarray, type_logits: np.ndarray) -> list[Tagged]:
    within = np.logaddexp(tag_logits[:, BEGIN], tag_logits[:, INSIDE]) > tag_logits[:, OUTSIDE]
    continues = within & np.append(False, within)[:-1] & (tag_logits[:, INSIDE] > tag_logits[:, BEGIN])
    firsts = np.flatnonzero(within & ~continues)
    stops = np.flatnonzero(within & ~np.append(continues, False)[1:]) + 1
    totals = np.pad(type_logits.cumsum(0, dtype=np.float64), ((1, 0), (0, 0)))
    types = (totals[stops] - totals[firsts]).argmax(1)
    return list(map(Tagged, firsts.tolist(), stops.tolist(), types.tolist()))
