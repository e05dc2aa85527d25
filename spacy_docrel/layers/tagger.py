from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from .crf import best_spans, negative_log_likelihood
from .encoders import Context
from .indexed import TypeOutput

OUTSIDE, BEGIN, INSIDE = range(3)


class Tagged(NamedTuple):
    """A range of words and its type's index, which is 0 for an unknown type."""

    first: int
    stop: int
    type: int


class Tagger(nn.Module):
    """Finds mentions. `forward` gives arrays with a row for each word, which are decoded without the weights."""

    def __init__(self, context: Context, hidden_width: int) -> None:
        super().__init__()
        self.context = context
        self.hidden = nn.Conv1d(context.width, hidden_width, 3, padding=1)

    def read(self, states: Tensor) -> Tensor:
        """From (word, width) to (word, hidden width)."""
        states = self.context(states[None], torch.ones_like(states[None, :, 0], dtype=torch.bool))[0]
        return nn.functional.gelu(self.hidden(nn.functional.layer_norm(states, [self.context.width]).T)).T


class MentionTagger(Tagger):
    """BIO tags, word by word. Types are predicted apart, so that doubt over a type never splits a name."""

    def __init__(self, context: Context, types: int, *, hidden_width: int = 128) -> None:
        super().__init__(context, hidden_width)
        self.boundary = nn.Linear(hidden_width, 3)
        self.typing = TypeOutput(hidden_width, types)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """states: (word, width). Returns the logits of the tags, (word, 3), and of the types, (word, 1 + type)."""
        hidden = self.read(states)
        return self.boundary(hidden), self.typing(hidden)

    def loss(self, states: Tensor, mentions: Iterable[Tagged]) -> Tensor:
        """Cross-entropy, summed over the words."""
        tags, types = np.full(len(states), OUTSIDE), np.full(len(states), -100)
        for first, stop, type_id in without_overlaps(mentions):
            tags[first], tags[first + 1 : stop], types[first:stop] = BEGIN, INSIDE, type_id
        boundary, typing = (
            nn.functional.cross_entropy(logits, torch.from_numpy(gold).to(states.device), reduction="sum")
            for logits, gold in zip(self(states), (tags, types), strict=True)
        )
        return boundary + typing


class CRFTagger(Tagger):
    """BIOUL tags for each type, chosen for the whole text at once."""

    def __init__(self, context: Context, types: int, *, hidden_width: int = 128) -> None:
        super().__init__(context, hidden_width)
        self.places = nn.ModuleList(TypeOutput(hidden_width, types) for _ in range(4))
        for place in self.places:
            nn.init.constant_(place.get_parameter("bias"), -4.0)  # Most words are outside.

    def forward(self, states: Tensor) -> tuple[Tensor, ...]:
        """states: (word, width). Returns the scores of begin, inside, last and unit, each (word, 1 + type)."""
        hidden = self.read(states)
        return tuple(place(hidden) for place in self.places)

    def loss(self, states: Tensor, mentions: Iterable[Tagged]) -> Tensor:
        return negative_log_likelihood(torch.stack(self(states), dim=1), without_overlaps(mentions))


def without_overlaps(mentions: Iterable[Tagged]) -> list[Tagged]:
    """Of overlapping mentions, the first and then the longest counts."""
    kept: list[Tagged] = []
    for mention in sorted(mentions, key=lambda mention: (mention.first, -mention.stop)):
        if not kept or kept[-1].stop <= mention.first:
            kept.append(mention)
    return kept


def decode_crf(*places: np.ndarray) -> list[Tagged]:
    return list(map(Tagged._make, best_spans(np.stack(places, axis=1))))


def decode_mentions(tag_logits: np.ndarray, type_logits: np.ndarray) -> list[Tagged]:
    within = np.logaddexp(tag_logits[:, BEGIN], tag_logits[:, INSIDE]) > tag_logits[:, OUTSIDE]
    continues = within & np.append(False, within)[:-1] & (tag_logits[:, INSIDE] > tag_logits[:, BEGIN])
    firsts = np.flatnonzero(within & ~continues)
    stops = np.flatnonzero(within & ~np.append(continues, False)[1:]) + 1
    totals = np.pad(type_logits.cumsum(0, dtype=np.float64), ((1, 0), (0, 0)))
    types = (totals[stops] - totals[firsts]).argmax(1)
    return list(map(Tagged, firsts.tolist(), stops.tolist(), types.tolist()))
