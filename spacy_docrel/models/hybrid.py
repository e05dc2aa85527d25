"""The default model: GAIN's mention graph under EoG-style walks over entity pairs."""

from functools import partial

import torch
from spacy.util import registry
from torch import Tensor, nn

from ..graph import DocumentGraph, Pairs, WindowLimits
from ..graph.batch import both, positions
from ..graph.geometry import closest_mentions, name_overlap, pick, rivals_between, signed_log_bucket
from ..layers.convolution import TypedGraphConvolution
from ..layers.encoders import Encoder
from ..layers.indexed import LabelOutput, TypeEmbedding
from ..layers.pair_context import MentionAttention, shared_attention
from ..layers.pair_walk import PairWalk
from ..layers.pooling import pool_logsumexp, pool_mean
from .blueprint import Blueprint, EncoderBlueprint, Tagging
from .losses import RelationLoss
from .schema import Schema
from .scorer import PairScorer, PairScores
from .wrapper import RelationModel

MAX_ORDER, MAX_COUNT, MAX_SENTENCE_GAP, MAX_RIVALS, DISTANCE_BUCKETS = 7, 5, 4, 3, 9


@registry.architectures("spacy_docrel.Hybrid.v1")
def build_hybrid(
    encoder: EncoderBlueprint,
    loss: RelationLoss,
    *,
    width: int = 192,
    graph_layers: int = 2,
    heads: int = 4,
    walks: int = 2,
    walk_channels: int = 64,
    dropout: float = 0.1,
    tagger: Tagging = True,
    learn_coreference: bool = False,
    window_words: int = 512,
    window_entities: int = 48,
) -> RelationModel:
    scorer = partial(
        Hybrid,
        width=width,
        graph_layers=graph_layers,
        heads=heads,
        walks=walks,
        walk_channels=walk_channels,
        dropout=dropout,
    )
    window = WindowLimits(window_words, window_entities)
    return RelationModel(Blueprint(encoder, scorer, loss, tagger, window, coreference=learn_coreference))


class Hybrid(PairScorer):
    compiles = True

    def __init__(
        self,
        encoder: Encoder,
        schema: Schema,
        *,
        width: int,
        graph_layers: int,
        heads: int,
        walks: int,
        walk_channels: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.width = 256
        self.context = encoder.context()
        word_width = self.context.width
        self.word_norm = nn.LayerNorm(word_width)
        self.dropout = nn.Dropout(dropout)
        self.attention = MentionAttention(word_width, heads=heads)
        self.value = nn.Linear(word_width, width)
        self.attended = nn.Linear(heads * width, word_width)
        self.convolutions = nn.ModuleList(TypedGraphConvolution(word_width, 3) for _ in range(graph_layers))
        self.norms = nn.ModuleList(nn.LayerNorm(word_width) for _ in range(graph_layers))
        self.type_embedding = TypeEmbedding(len(schema.types), word_width)
        self.order_embedding = nn.Embedding(1 + MAX_ORDER, word_width)
        self.count_embedding = nn.Embedding(1 + MAX_COUNT, word_width)
        self.features = PairFeatures(word_width, width)
        self.arguments = nn.Linear(word_width, 4 * width)
        self.closest = nn.Linear(word_width, 2 * width, bias=False)
        self.pair_context = nn.Linear(width, 2 * width, bias=False)
        self.interaction = nn.Linear(width, width)
        self.walks = nn.ModuleList(PairWalk(width, channels=walk_channels, dropout=dropout) for _ in range(walks))
        self.hidden = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, self.width), nn.GELU())
        self.output = LabelOutput(self.width, len(schema.labels), prior=-6.0)
        for embedding in (self.type_embedding, self.order_embedding, self.count_embedding):
            nn.init.normal_(embedding.weight, std=0.2)

    def forward(self, words: Tensor, graph: DocumentGraph, pairs: Pairs) -> PairScores:
        words = self.dropout(self.word_norm(self.context(words, graph.word_mask)))
        values = self.value(words)
        mentions = pool_mean(words, graph.mention_words)
        attention = self.attention(mentions, words, graph)
        mentions = mentions + self.attended((attention @ values[:, None]).transpose(1, 2).flatten(2))
        entities = self.read_entities(mentions, graph)

        weights = shared_attention(attention, graph)
        context = (weights.flatten(1, 2) @ values).reshape(*weights.shape[:3], values.shape[2])
        edges = self.join_pairs(words, mentions, entities, context, graph)
        for walk in self.walks:
            edges = walk(edges, both(graph.entity_mask))

        vectors = self.hidden(edges[pairs])
        sentence_weights = weights @ graph.sentence_words.mT[:, None].to(weights.dtype)
        return PairScores(self.output(self.dropout(vectors)), vectors, sentence_weights[pairs])

    def read_entities(self, mentions: Tensor, graph: DocumentGraph) -> Tensor:
        """Run the mention graph and pool its nodes: (window, entity, word width)."""
        types = self.type_embedding(graph.entity_type.clamp(min=0))
        mentions = mentions + pool_mean(types, graph.entity_mentions.mT)
        adjacency = torch.stack([graph.same_entity, graph.same_sentence, both(graph.mention_mask)], dim=1)
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            mentions = norm(mentions + self.dropout(nn.functional.gelu(convolution(mentions, adjacency))))
        return (
            pool_logsumexp(mentions, graph.entity_mentions)
            + types
            + self.order_embedding(positions(graph.entity_type).clamp(max=MAX_ORDER))
            + self.count_embedding(graph.entity_mentions.sum(-1).clamp(max=MAX_COUNT))
        )

    def join_pairs(
        self, words: Tensor, mentions: Tensor, entities: Tensor, context: Tensor, graph: DocumentGraph
    ) -> Tensor:
        """The first vector of every pair: (window, entity, entity, width)."""
        head_mention, tail_mention = closest_mentions(graph)
        features = self.features(words, head_mention, tail_mention, graph)
        head, head_bias, tail, tail_bias = self.arguments(self.dropout(entities)).chunk(4, dim=-1)
        head_local, tail_local = self.closest(mentions).chunk(2, dim=-1)
        head_context, tail_context = self.pair_context(context).chunk(2, dim=-1)
        head = (head[:, :, None] + pick(head_local, head_mention) + head_context + features).tanh()
        tail = (tail[:, None] + pick(tail_local, tail_mention) + tail_context + features).tanh()
        return self.interaction(head * tail) + head_bias[:, :, None] + tail_bias[:, None] + context + features


class PairFeatures(nn.Module):
    """How far apart a pair's closest mentions are, what lies between them, and how the two names overlap."""

    def __init__(self, word_width: int, width: int) -> None:
        super().__init__()
        self.between = nn.Linear(word_width, width, bias=False)
        self.distance = nn.Embedding(2 * DISTANCE_BUCKETS + 1, width)
        self.sentence_gap = nn.Embedding(1 + MAX_SENTENCE_GAP, width)
        self.rivals = nn.Embedding((1 + MAX_RIVALS) ** 2, width)
        self.overlap = nn.Embedding(5, width)
        for embedding in (self.distance, self.sentence_gap, self.rivals, self.overlap):
            nn.init.normal_(embedding.weight, std=0.2)

    def forward(self, words: Tensor, head: Tensor, tail: Tensor, graph: DocumentGraph) -> Tensor:
        """head, tail: (window, entity, entity), mention indices. Returns (window, entity, entity, width)."""
        first = pick(graph.mention_end.clamp(min=0), torch.minimum(head, tail))
        stop = torch.maximum(first, pick(graph.mention_start, torch.maximum(head, tail)))
        totals = nn.functional.pad(self.between(words).cumsum(1), (0, 0, 1, 0))
        sentence_gap = (pick(graph.mention_sentence, head) - pick(graph.mention_sentence, tail)).abs()
        head_rivals = rivals_between(graph, head, tail).clamp(max=MAX_RIVALS)
        tail_rivals = rivals_between(graph, tail, head).clamp(max=MAX_RIVALS)
        return (
            (pick(totals, stop) - pick(totals, first)) / (stop - first).clamp(min=1)[..., None]
            + self.distance(signed_log_bucket((tail - head).sign() * (stop - first + 1), DISTANCE_BUCKETS))
            + self.sentence_gap(sentence_gap.clamp(max=MAX_SENTENCE_GAP))
            + self.rivals(head_rivals * (1 + MAX_RIVALS) + tail_rivals)
            + self.overlap(name_overlap(graph))
        )
