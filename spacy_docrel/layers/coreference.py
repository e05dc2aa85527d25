from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, normalize

from ..entities.phrases import Phrases
from ..features.likeness import LIKENESS_FEATURES, describe_pairs
from ..text import Ints, Words
from .indexed import TypeEmbedding
from .pooling import pool_groups


class CoreferenceScorer(nn.Module):
    """Judges whether two phrases name one thing, from their likeness and the encoder's states of their mentions."""

    def __init__(self, word_width: int, types: int, *, width: int = 64, rank: int = 16, dropout: float = 0.3) -> None:
        super().__init__()
        self.phrase = nn.Sequential(nn.Dropout(dropout), nn.Linear(word_width, 2 * rank))
        self.types = TypeEmbedding(types, width)
        self.pair = nn.Linear(LIKENESS_FEATURES + 1 + 2 * rank, width)
        self.output = nn.Sequential(nn.GELU(), nn.Linear(width, width), nn.GELU(), nn.Linear(width, 1))
        nn.init.normal_(self.types.weight, std=0.1)

    def forward(self, states: Tensor, phrases: Phrases) -> Tensor:
        """states: (word, width). Returns the logits of `phrases.pairs`."""
        vectors = normalize(pool_groups(states, phrases.word_indices()) - states.mean(0))
        projected = self.phrase(10 * vectors)

        def score(block: Ints, likeness: np.ndarray) -> Tensor:
            upper = np.triu_indices(len(block), 1)
            sides = (projected.index_select(0, torch.from_numpy(block[side]).to(states.device)) for side in upper)
            (one, one_bias), (other, other_bias) = (side.chunk(2, dim=1) for side in sides)
            cosines = (vectors[block] @ vectors[block].T)[*upper, None]
            features = [torch.from_numpy(likeness).to(states.device), cosines, one * other, one_bias + other_bias]
            return self.output(self.pair(torch.cat(features, dim=1)) + self.types.weight[phrases.types[block[0]]])[:, 0]

        return torch.cat(list(map(score, phrases.blocks, describe_pairs(phrases))))

    def loss(self, states: Tensor, words: Words, clusters: Sequence[Ints]) -> Tensor:
        """For a document whose every mention was labelled. clusters: each entity's, as in `Phrases.mentions`."""
        phrases = Phrases.from_clusters(words, clusters)
        return coreference_loss(self(states, phrases), *phrases.count_links(clusters, [True] * len(clusters)))


def coreference_loss(logits: Tensor, linked: np.ndarray, labelled: np.ndarray) -> Tensor:
    """The mean cross-entropy, given `Phrases.count_links`. Frequent phrases count more, but less than in proportion."""
    targets, weights = (torch.from_numpy(x).to(logits) for x in (linked / labelled.clip(min=1), np.sqrt(labelled)))
    return binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum") / weights.sum().clamp(min=1)
