"""What a word is told about the entities before a context layer reads it."""

import torch
from torch import Tensor, nn

from ..graph import DocumentGraph, Pairs
from ..graph.batch import linked, positions
from ..graph.geometry import entity_offsets
from .indexed import TypeEmbedding
from .pooling import pool_mean

NUMBERS = 80


class EntityFeatures(nn.Module):
    """Appends its entity's type and number to each word: zeros outside mentions, the mean where they overlap.

    A width of 0 leaves that feature out.
    """

    def __init__(self, types: int, *, type_width: int, number_width: int) -> None:
        super().__init__()
        self.width = type_width + number_width
        self.type_embedding = TypeEmbedding(types, type_width) if type_width else None
        self.number_embedding = nn.Embedding(NUMBERS, number_width) if number_width else None

    def forward(self, words: Tensor, graph: DocumentGraph) -> Tensor:
        """words: (window, word, word width). Returns (window, word, word width + self.width)."""
        types = graph.entity_type.clamp(min=0)
        numbers = positions(types).clamp(max=NUMBERS - 1).expand_as(types)
        members = graph.entity_words.mT
        lookups = (self.type_embedding, types), (self.number_embedding, numbers)
        return torch.cat([words, *(pool_mean(table(at), members) for table, at in lookups if table is not None)], -1)


class PairPositions(nn.Module):
    """Appends to each word its offsets from a pair's head and tail, as `entity_offsets` gives them."""

    def __init__(self, width: int, limit: int) -> None:
        super().__init__()
        self.width = 2 * width
        self.head, self.tail = (nn.Embedding(2 * limit + 1, width) for _ in range(2))

    def forward(self, words: Tensor, head_offsets: Tensor, tail_offsets: Tensor) -> Tensor:
        return torch.cat([words, self.head(head_offsets), self.tail(tail_offsets)], dim=-1)


class PairRoles(nn.Module):
    """Appends to each word its entity's type, its offsets from a pair's two entities, and which of them speaks it.

    A sentence's speaker is the entity that it opens with, as in "Speaker 1: Hello".
    """

    REACH = 16

    def __init__(self, types: int, width: int) -> None:
        super().__init__()
        self.types = EntityFeatures(types, type_width=width, number_width=0)
        self.positions = PairPositions(width, self.REACH)
        self.speakers = nn.Embedding(4, width)
        self.width = 4 * width

    def forward(self, words: Tensor, graph: DocumentGraph, pairs: Pairs) -> Tensor:
        """words: (window, word, word width). Returns (pair, word, word width + self.width)."""
        window, head, tail = pairs
        offsets = entity_offsets(graph, self.REACH)
        openers = graph.sentence_start[:, :, None] == graph.mention_start[:, None]
        speaks = linked(linked(graph.entity_mentions, openers), graph.sentence_words.mT)
        speakers = self.speakers(speaks[window, head] + 2 * speaks[window, tail])
        words = self.positions(self.types(words, graph)[window], offsets[window, head], offsets[window, tail])
        return torch.cat([words, speakers], dim=-1)
