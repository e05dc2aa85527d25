"""Two ways to judge whether an entity takes part in a document's tuples."""

import torch
from torch import Tensor, nn

from ..features.prominence import PLACE_FEATURES, PROMINENCE_FEATURES
from .indexed import TypeEmbedding

PRIOR = -3.0
"""Few entities are salient."""


class ClusterSaliency(nn.Module):
    """Judges a whole cluster, mainly by its prominence.

    A corpus has only a handful of salient entities a document. Their words would soon be learned by heart,
    so those are turned down and heavily dropped out.
    """

    def __init__(self, word_width: int, types: int, *, width: int, dropout: float) -> None:
        super().__init__()
        self.prominence = nn.Linear(PROMINENCE_FEATURES, width)
        self.types = TypeEmbedding(types, width)
        self.meaning = nn.Sequential(nn.Dropout(0.5), nn.Linear(word_width, width, bias=False))
        self.output = nn.Sequential(nn.GELU(), nn.Dropout(dropout), nn.Linear(width, 1))
        nn.init.normal_(self.types.weight, std=0.3)

    def forward(self, vectors: Tensor, prominence: Tensor, types: Tensor) -> Tensor:
        """Each argument has a row for each cluster. Returns (cluster,), logits."""
        meaning = self.meaning(2 * nn.functional.normalize(vectors))
        return PRIOR + self.output(self.prominence(prominence) + self.types(types) + meaning)[:, 0]


class MentionSaliency(nn.Module):
    """SciREX's own: each mention is judged alone."""

    def __init__(self, mention_width: int, types: int, *, width: int, dropout: float) -> None:
        super().__init__()
        self.mention = nn.Linear(mention_width, width)
        self.types = TypeEmbedding(types, width)
        self.hidden = nn.Sequential(nn.GELU(), nn.Dropout(dropout), nn.Linear(width, width), nn.GELU())
        self.output = nn.Sequential(nn.Dropout(dropout), nn.Linear(width + PLACE_FEATURES, 1))
        nn.init.normal_(self.types.weight, std=0.3)

    def forward(self, mentions: Tensor, types: Tensor) -> Tensor:
        """mentions: (mention, width), ending in the features of their places. Returns (mention,), logits."""
        hidden = self.hidden(self.mention(mentions) + self.types(types))
        return PRIOR + self.output(torch.cat([hidden, mentions[:, -PLACE_FEATURES:]], dim=1))[:, 0]
