import torch
from torch import Tensor, nn

from ..graph import DocumentGraph
from ..graph.batch import linked, positions
from .indexed import TypeEmbedding
from .pooling import pool_mean


class EntityFeatures(nn.Module):
    """Appends its entity's type and number to each word: zeros outside mentions, the mean where they overlap."""

    def __init__(self, types: int, *, width: int, numbers: int) -> None:
        super().__init__()
        self.width = 2 * width
        self.type_embedding = TypeEmbedding(types, width)
        self.number_embedding = nn.Embedding(numbers, width)

    def forward(self, words: Tensor, graph: DocumentGraph) -> Tensor:
        """words: (window, word, word width). Returns (window, word, word width + self.width)."""
        types = self.type_embedding(graph.entity_type.clamp(min=0))
        numbers = self.number_embedding(positions(types).clamp(max=self.number_embedding.num_embeddings - 1))
        features = torch.cat([types, numbers.expand_as(types)], dim=-1)
        return torch.cat([words, pool_mean(features, linked(graph.mention_words.mT, graph.entity_mentions))], dim=-1)
