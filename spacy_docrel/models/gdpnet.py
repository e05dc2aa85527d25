"""GDPNet: latent graphs over the words, from divergences between Gaussians, pruned to the words that tell.

Xue, Sun, Zhang and Chng (AAAI 2021), "GDPNet: Refining Latent Multi-View Graph for Relation Extraction".
"""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import torch
from spacy.util import registry
from torch import Tensor, nn

from ..graph import DocumentGraph, Pairs, WindowLimits
from ..graph.arguments import ShowArguments, Style
from ..graph.batch import both
from ..layers.chunks import for_each_chunk
from ..layers.dense_convolution import DenseConvolution, WeightedConvolution
from ..layers.encoders import Encoder
from ..layers.entity_features import PairRoles
from ..layers.indexed import LabelOutput
from ..layers.latent_graphs import AttentionGraphs, GaussianGraphs, keep_best
from ..layers.pooling import move_to_front, pool_max, pool_mean, take
from ..layers.soft_dtw import soft_dtw
from .blueprint import Blueprint, EncoderBlueprint, Tagging
from .losses import RelationLoss
from .schema import Schema
from .scorer import PairScorer, PairScores
from .wrapper import RelationModel

GAMMA, ROLE_WIDTH = 0.1, 16


@registry.architectures("spacy_docrel.GDPNet.v1")
def build_gdpnet(
    encoder: EncoderBlueprint,
    loss: RelationLoss,
    *,
    arguments: Style | Literal["roles"] = "speakers",
    width: int = 300,
    views: int = 3,
    sublayers: Sequence[int] = (2, 4, 2),
    gaussian_stages: int | None = None,
    ratio: float = 0.7,
    dtw_weight: float = 1e-6,
    graph_dropout: float = 0.5,
    dropout: float = 0.1,
    tagger: Tagging = False,
    learn_coreference: bool = False,
    window_words: int = 1024,
    window_entities: int = 48,
) -> RelationModel:
    if not 0 < ratio <= 1:
        raise ValueError(f"`ratio` is the share of words that each view keeps, up to 1, but got {ratio}.")
    scorer = partial(
        GDPNet,
        width=width,
        views=views,
        sublayers=list(sublayers),
        gaussian_stages=len(sublayers) if gaussian_stages is None else gaussian_stages,
        ratio=ratio,
        dtw_weight=dtw_weight,
        graph_dropout=graph_dropout,
        dropout=dropout,
        roles=arguments == "roles",
    )
    window = WindowLimits(window_words, window_entities)
    rewriter = None if arguments == "roles" else ShowArguments(arguments)
    return RelationModel(Blueprint(encoder, scorer, loss, tagger, window, rewriter, coreference=learn_coreference))


class GDPNet(PairScorer):
    """Each window is the text as rewritten for its one pair. With `roles`, the text is encoded once for all pairs."""

    prunes = True

    def __init__(
        self,
        encoder: Encoder,
        schema: Schema,
        *,
        width: int,
        views: int,
        sublayers: Sequence[int],
        gaussian_stages: int,
        ratio: float,
        dtw_weight: float,
        graph_dropout: float,
        dropout: float,
        roles: bool = False,
    ) -> None:
        super().__init__()
        self.dtw_weight, self.recomputes = dtw_weight, roles
        self.roles = PairRoles(len(schema.types), ROLE_WIDTH) if roles else None
        self.context = encoder.context(self.roles.width if self.roles else 0)
        self.width = (3 if roles else 1) * self.context.width + (width if sublayers else 0)
        self.dropout = nn.Dropout(dropout)
        self.stages = nn.ModuleList(
            Stage(width, views, count, ratio, graph_dropout, attention=i >= gaussian_stages)
            for i, count in enumerate(sublayers)
        )
        if sublayers:
            self.projection = nn.Linear(self.context.width, width)
            self.gaussians = GaussianGraphs(width, views) if gaussian_stages else None
            self.merge = nn.Linear(len(sublayers) * width, width)
        self.output = LabelOutput(self.width, len(schema.labels), prior=-2.0)

    def forward(self, words: Tensor, graph: DocumentGraph, pairs: Pairs) -> PairScores:
        read, length = partial(self.read, words, graph), words.shape[1]
        rows = for_each_chunk(read, pairs, length + length**2 // 128, dropout=True) if self.roles else read(pairs)
        vectors, penalty, alive = rows.split([self.width, 1, length], dim=1)
        logits, alive = self.output(self.dropout(vectors)), alive > 0
        if not self.stages:
            return PairScores(logits, vectors)
        shares = vectors.new_zeros(len(alive), graph.sentences.shape[1])
        shares.scatter_add_(1, graph.word_sentence[pairs.window].clamp(min=0), alive / alive.sum(-1, keepdim=True))
        return PairScores(logits, vectors, shares, alive, self.dtw_weight * penalty[:, 0])

    def read(self, words: Tensor, graph: DocumentGraph, pairs: Pairs) -> Tensor:
        """For each pair, joined in one row: its vector, its soft-DTW distance, and which words survive."""
        mask = graph.word_mask[pairs.window]
        words = self.context(self.roles(words, graph, pairs) if self.roles else words[pairs.window], mask)
        parts = [self.context.summarise(words, mask)]
        if self.roles:  # The two entities' states stand for their names after the text.
            parts += [pool_mean(words, graph.entity_words[pairs.window, end, None])[:, 0] for end in pairs[1:]]
        return torch.cat([*parts, *(self.refine(words, mask) if self.stages else [mask[:, :1], mask])], dim=1)

    def refine(self, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The graph's vector, (pair, width), the soft-DTW distance, (pair, 1), and the survivors, (pair, word)."""
        nodes, alive = self.projection(self.dropout(words)), mask
        adjacency = None if self.gaussians is None else self.gaussians(nodes)
        convolved, outputs = [], []
        for stage in self.stages:
            before, nodes, alive = stage(nodes, adjacency, alive)
            convolved.append(before)
            outputs.append(nodes)
        pooled = pool_max(self.merge(torch.cat(outputs, dim=-1)), alive.long() - 1, 1)[:, 0]

        distance = pooled.new_zeros(len(pooled))
        if self.training and self.dtw_weight:
            survivors = take(nodes, move_to_front(alive)[0])
            distance = soft_dtw(convolved[0], survivors, mask.sum(1), alive.sum(1), GAMMA)
        return pooled, distance[:, None], alive

    def attention_loss(self, weights: Tensor, sentences: Tensor, cited: Tensor, related: Tensor) -> Tensor:
        """None: the weights count surviving words, so they have no gradient."""
        return weights.new_zeros(len(weights))


class Stage(nn.Module):
    """Convolves in each view, and then keeps the words that any view scores highly."""

    def __init__(
        self, width: int, views: int, sublayers: int, ratio: float, dropout: float, *, attention: bool
    ) -> None:
        super().__init__()
        self.ratio = ratio
        self.attention = AttentionGraphs(width, views) if attention else None
        self.convolution = DenseConvolution(width, sublayers, dropout=dropout, views=views)
        self.judge = WeightedConvolution(width, width)
        self.score = nn.Linear(width, 1)

    def forward(self, nodes: Tensor, adjacency: Tensor | None, alive: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The nodes after the convolution, the same after pooling, and which are alive now."""
        adjacency = adjacency if self.attention is None else self.attention(nodes, alive)
        assert adjacency is not None
        adjacency = adjacency * both(alive)[:, None]
        nodes = self.convolution(nodes, adjacency)
        scores = self.score(self.judge(nodes[:, None], adjacency))[..., 0]
        alive = keep_best(scores, alive, self.ratio)
        # Choosing passes no gradient to the scores, so they also gate the survivors.
        return nodes, nodes * (scores.mean(1).sigmoid() * alive)[..., None], alive
