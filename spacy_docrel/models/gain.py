"""GAIN: a graph convolution over mentions, then attention over the paths between entities.

Zeng, Xu, Chang and Li (EMNLP 2020), "Double Graph Based Reasoning for Document-level Relation Extraction".
"""

from functools import partial
from typing import Literal

import torch
from spacy.util import registry
from torch import Tensor, nn

from ..graph import DocumentGraph, Pairs, WindowLimits
from ..graph.batch import positions
from ..layers.convolution import TypedGraphConvolution
from ..layers.encoders import Encoder
from ..layers.entity_features import EntityFeatures
from ..layers.indexed import LabelOutput
from ..layers.paths import PathAttention
from ..layers.pooling import pool_mean
from .blueprint import Blueprint, EncoderBlueprint, Tagging
from .losses import RelationLoss
from .schema import Schema
from .scorer import PairScorer, PairScores
from .wrapper import RelationModel


@registry.architectures("spacy_docrel.GAIN.v1")
def build_gain(
    encoder: EncoderBlueprint,
    loss: RelationLoss,
    *,
    feature_width: int = 20,
    graph_layers: int = 2,
    aggregation: Literal["mean", "sum"] = "mean",
    mention_graph: bool = True,
    document_node: bool = True,
    path_reasoning: bool = True,
    max_hops: int = 2,
    dropout: float = 0.6,
    tagger: Tagging = False,
    learn_coreference: bool = False,
    window_words: int = 512,
    window_entities: int = 48,
) -> RelationModel:
    if max_hops < 2:
        raise ValueError("A path has at least two hops. For no paths, set `path_reasoning = false`.")
    scorer = partial(
        GAIN,
        feature_width=feature_width,
        graph_layers=graph_layers,
        average=aggregation == "mean",
        mention_graph=mention_graph,
        document_node=document_node,
        max_hops=max_hops if path_reasoning else None,
        dropout=dropout,
    )
    window = WindowLimits(window_words, window_entities)
    return RelationModel(Blueprint(encoder, scorer, loss, tagger, window, coreference=learn_coreference))


class GAIN(PairScorer):
    def __init__(
        self,
        encoder: Encoder,
        schema: Schema,
        *,
        feature_width: int,
        graph_layers: int,
        average: bool,
        mention_graph: bool,
        document_node: bool,
        max_hops: int | None,
        dropout: float,
    ) -> None:
        super().__init__()
        self.mention_graph = mention_graph
        self.features = EntityFeatures(len(schema.types), type_width=feature_width, number_width=feature_width)
        self.context = encoder.context(self.features.width)
        width = self.context.width
        entity_width = (1 + graph_layers) * width
        self.width = 2 * entity_width
        edge_types = 1 + mention_graph + document_node
        self.convolutions = nn.ModuleList(
            TypedGraphConvolution(width, edge_types, average=average) for _ in range(graph_layers)
        )
        # The classifier's first layer, in parts, so that what belongs to one entity is projected once.
        self.arguments = nn.Linear(entity_width, 2 * self.width, bias=False)
        self.comparison = nn.Linear(2 * entity_width, self.width)
        self.document = nn.Linear(entity_width, self.width, bias=False) if document_node else None
        self.paths = PathReasoning(entity_width, width, self.width, max_hops, dropout) if max_hops else None
        self.dropout = nn.Dropout(dropout)
        self.output = LabelOutput(self.width, len(schema.labels), prior=-4.0)

    def forward(self, words: Tensor, graph: DocumentGraph, pairs: Pairs) -> PairScores:
        words = self.context(self.features(words, graph), graph.word_mask)
        mentions = pool_mean(words, graph.mention_words)
        document, entities = self.aggregate(self.context.summarise(words, graph.word_mask), mentions, graph)

        head, tail = entities[pairs.window, pairs.head], entities[pairs.window, pairs.tail]
        as_head, as_tail = self.arguments(entities).chunk(2, dim=-1)
        hidden = self.comparison(torch.cat([(head - tail).abs(), head * tail], dim=-1))
        hidden = hidden + as_head[pairs.window, pairs.head] + as_tail[pairs.window, pairs.tail]
        if self.document is not None:
            hidden = hidden + self.document(document)[pairs.window]
        if self.paths is not None:
            hidden = hidden + self.paths(entities, graph, pairs)
        vectors = hidden.relu()
        return PairScores(self.output(self.dropout(vectors)), vectors)

    def aggregate(self, document: Tensor, mentions: Tensor, graph: DocumentGraph) -> tuple[Tensor, Tensor]:
        """Run the convolution, and join the outputs of all its layers.

        Returns the document node, (window, entity width), and the entities, (window, entity, entity width).
        """
        if self.mention_graph:
            nodes, mask = mentions, graph.mention_mask
            edges = [graph.same_entity, graph.same_sentence & ~graph.same_entity]
        else:
            nodes, mask, edges = pool_mean(mentions, graph.entity_mentions), graph.entity_mask, [graph.share_sentence]
        nodes = torch.cat([document[:, None], nodes], dim=1)
        edges = [nn.functional.pad(edge, (1, 0, 1, 0)) for edge in edges]
        if self.document is not None:
            spokes = (positions(nodes) == 0)[:, None] & nn.functional.pad(mask, (1, 0))[:, None]
            edges.append(spokes | spokes.mT)

        adjacency, layers = torch.stack(edges, dim=1), [nodes]
        for convolution in self.convolutions:
            layers.append(self.dropout(convolution(layers[-1], adjacency).relu()))
        nodes = torch.cat(layers, dim=-1)
        return nodes[:, 0], pool_mean(nodes[:, 1:], graph.entity_mentions) if self.mention_graph else nodes[:, 1:]


class PathReasoning(nn.Module):
    """Edges between entities that share a sentence, made from the top graph layer, and pooled along paths."""

    def __init__(self, entity_width: int, edge_width: int, output_width: int, max_hops: int, dropout: float) -> None:
        super().__init__()
        self.source = nn.Linear(edge_width, edge_width)
        self.target = nn.Linear(edge_width, edge_width, bias=False)
        self.dropout = nn.Dropout(dropout)
        self.attention = PathAttention(entity_width, edge_width, max_hops=max_hops)
        self.hidden = nn.Linear(4 * edge_width, 4 * edge_width)
        self.output = nn.Linear(4 * edge_width, output_width, bias=False)

    def forward(self, entities: Tensor, graph: DocumentGraph, pairs: Pairs) -> Tensor:
        """entities: (window, entity, entity width). Returns (pair, output width)."""
        top = entities[..., -self.source.in_features :]
        edges = self.dropout((self.source(top)[:, :, None] + self.target(top)[:, None]).relu())
        paths = self.attention(entities, edges, graph.share_sentence)[pairs]
        return self.output(self.dropout(self.hidden(paths).relu()))
