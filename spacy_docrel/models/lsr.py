"""LSR: a graph over mentions, entities and path words is induced, convolved over, and induced again.

Nan, Guo, Sekulic and Lu (ACL 2020), "Reasoning with Latent Structure Refinement for Document-Level
Relation Extraction".
"""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import torch
from spacy.util import registry
from torch import Tensor, nn

from ..graph import DocumentGraph, Pairs, WindowLimits
from ..graph.batch import both, without_loops
from ..graph.syntax import path_words, warn_if_unparsed
from ..layers.bilinear import BilinearClassifier, ContextAwareClassifier
from ..layers.dense_convolution import DenseConvolution
from ..layers.encoders import Encoder
from ..layers.entity_features import EntityFeatures
from ..layers.matrix_tree import tree_marginals
from ..layers.pooling import masked_softmax, move_to_front, pool_entities, pool_mean, take
from .blueprint import Blueprint, EncoderBlueprint, Tagging
from .losses import RelationLoss
from .schema import Schema
from .scorer import PairScorer, PairScores
from .wrapper import RelationModel


@registry.architectures("spacy_docrel.LSR.v1")
def build_lsr(
    encoder: EncoderBlueprint,
    loss: RelationLoss,
    *,
    width: int = 120,
    feature_width: int = 20,
    sublayers: Sequence[int] = (3, 4),
    path_nodes: bool = True,
    induction: bool = True,
    classifier: Literal["code", "paper"] = "code",
    group_width: int = 0,
    dropout: float = 0.3,
    tagger: Tagging = False,
    learn_coreference: bool = False,
    window_words: int = 512,
    window_entities: int = 48,
) -> RelationModel:
    scorer = partial(
        LSR,
        width=width,
        feature_width=feature_width,
        sublayers=list(sublayers),
        path_nodes=path_nodes,
        induction=induction,
        context_aware=classifier == "code",
        group_width=group_width,
        dropout=dropout,
    )
    window = WindowLimits(window_words, window_entities)
    return RelationModel(Blueprint(encoder, scorer, loss, tagger, window, coreference=learn_coreference))


class LSR(PairScorer):
    def __init__(
        self,
        encoder: Encoder,
        schema: Schema,
        *,
        width: int,
        feature_width: int,
        sublayers: Sequence[int],
        path_nodes: bool,
        induction: bool,
        context_aware: bool,
        group_width: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.path_nodes, self.context_aware = path_nodes, context_aware
        self.features = EntityFeatures(len(schema.types), type_width=feature_width, number_width=feature_width)
        self.context = encoder.context(self.features.width)
        activation = nn.Sequential(nn.ReLU(), nn.Dropout(dropout))
        self.projection = nn.Sequential(nn.Linear(self.context.width, width), activation)
        self.inductions = nn.ModuleList(StructureInduction(width, trees=induction) for _ in sublayers)
        self.convolutions = nn.ModuleList(DenseConvolution(width, count, dropout=dropout) for count in sublayers)
        classifier = partial(ContextAwareClassifier, activation=activation) if context_aware else BilinearClassifier
        distance_width = feature_width if context_aware else 0
        self.classifier = classifier(width, len(schema.labels), group_width=group_width, distance_width=distance_width)
        self.width = self.classifier.width

    def forward(self, words: Tensor, graph: DocumentGraph, pairs: Pairs) -> PairScores:
        words = self.projection(self.context.read_sentences(self.features(words, graph), graph))
        parts = [(pool_mean(words, graph.mention_words), graph.mention_mask)]
        parts.append((pool_entities(words, graph), graph.entity_mask))
        if self.path_nodes:
            warn_if_unparsed(graph, "path_nodes = false")
            indices, real = move_to_front(path_words(graph))
            parts.append((take(words, indices), real))
        nodes, mask = (torch.cat(column, dim=1) for column in zip(*parts, strict=True))

        for induce, convolve in zip(self.inductions, self.convolutions, strict=True):
            nodes = convolve(nodes, induce(nodes, mask).mT[:, None])
        mentions, entities, *_ = nodes.split([real.shape[1] for _, real in parts], dim=1)
        if self.context_aware:
            entities = pool_entities(words + pool_mean(mentions, graph.mention_words.mT), graph)
        return PairScores(*self.classifier(entities, graph, pairs))


class StructureInduction(nn.Module):
    """Weighs each edge by how likely it is in a spanning tree, or without `trees` by plain attention."""

    def __init__(self, width: int, *, trees: bool) -> None:
        super().__init__()
        self.parent = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, width, bias=False))
        self.child = nn.Sequential(nn.Linear(width, width), nn.Tanh())
        self.root = nn.Linear(width, 1, bias=False) if trees else None

    def forward(self, nodes: Tensor, mask: Tensor) -> Tensor:
        """nodes: (window, node, width). Returns (window, parent, child)."""
        scores = self.parent(nodes) @ self.child(nodes).mT
        if self.root is None:
            return masked_softmax(scores.mT, without_loops(both(mask))).mT
        return tree_marginals(scores, self.root(nodes)[..., 0], mask)[0]
