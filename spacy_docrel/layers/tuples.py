from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ..entities.tuples import SLOTS
from ..features.company import COMPANY_FEATURES
from ..text import Ints
from .indexed import TypeEmbedding

CELLS_AT_ONCE = 50_000
"""Chunks times candidates."""


class TupleScorer(nn.Module):
    """Judges a tuple in each chunk of the document, from its entities' mentions there, and pools the judgements.

    `pooling` says how: the first word within a chunk and the second across chunks, as in "mean-max".
    """

    def __init__(self, mention_width: int, types: int, *, width: int, pooling: str, dropout: float) -> None:
        super().__init__()
        self.within, self.across = pooling.split("-")
        self.absent = TypeEmbedding(types, mention_width)
        # One layer over the four entities' vectors side by side, applied to each entity before tuples are formed.
        self.slots = nn.Linear(mention_width, SLOTS * width)
        self.unused = nn.Parameter(torch.zeros(SLOTS, width))
        self.hidden = nn.Sequential(nn.GELU(), nn.Dropout(dropout), nn.Linear(width, width), nn.GELU())
        self.company = nn.Sequential(nn.Linear(COMPANY_FEATURES, width), nn.GELU())
        self.output = nn.Sequential(nn.Dropout(dropout), nn.Linear(2 * width, 1))
        nn.init.normal_(self.absent.weight, std=0.1)

    def forward(self, entities: Tensor, candidates: Tensor, company: Tensor) -> Tensor:
        """entities: from `pool`. candidates: (candidate, slot). company: (candidate, feature). Returns their logits."""
        projected = self.slots(entities).unflatten(-1, (SLOTS, -1))
        projected = torch.cat([projected, self.unused.expand(len(entities), 1, -1, -1)], dim=1)  # EMPTY is the last.
        pooled = []
        for part in candidates.split(max(1, CELLS_AT_ONCE // len(entities))):
            by_chunk = self.hidden(sum(projected[:, part[:, slot], slot] for slot in range(SLOTS)))
            pooled.append(by_chunk.amax(0) if self.across == "max" else by_chunk.mean(0))
        return self.output(torch.cat([torch.cat(pooled), self.company(company)], dim=1))[:, 0]

    def pool(self, mentions: Tensor, chunks: Sequence[Ints], types: Tensor, chunk_count: int) -> Tensor:
        """Each entity's vector in each chunk, which is its type's where it is not mentioned: (chunk, entity, width).

        mentions: (mention, width), of each entity in turn. chunks: for each entity, where its mentions are.
        """
        cells = np.concatenate([own * len(chunks) + entity for entity, own in enumerate(chunks)])
        index = torch.from_numpy(cells).to(mentions.device)[:, None].expand_as(mentions)
        blank = self.absent(types).repeat(chunk_count, 1)
        reduction = "amax" if self.within == "max" else "mean"
        return blank.scatter_reduce(0, index, mentions, reduction, include_self=False).unflatten(0, (chunk_count, -1))
