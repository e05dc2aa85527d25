"""GCNN: a convolution over a labelled graph of words, and bi-affine scores pooled over all mention words.

Sahu, Christopoulou, Miwa and Ananiadou (ACL 2019), "Inter-sentence Relation Extraction with Document-level
Graph Convolutional Neural Network".
"""

from collections.abc import Iterable, Sequence
from functools import partial

import torch
from spacy.util import registry
from torch import Tensor, nn

from ..graph import DocumentGraph, Pairs, WindowLimits
from ..graph.geometry import entity_offsets
from ..graph.syntax import warn_if_unparsed
from ..graph.word_graph import FAMILIES, Edges, word_edges
from ..layers.bilinear import PairBilinear
from ..layers.chunks import for_each_chunk
from ..layers.encoders import Encoder
from ..layers.entity_features import EntityFeatures, PairPositions
from ..layers.indexed import LabelOutput
from ..layers.labelled_convolution import EdgeLabels, LabelledConvolution
from ..layers.pooling import move_to_front, pool_logsumexp, pool_mean, take
from .blueprint import Blueprint, EncoderBlueprint, Tagging
from .losses import RelationLoss
from .schema import Schema
from .scorer import PairScorer, PairScores
from .wrapper import RelationModel

MAX_OFFSET = 64


@registry.architectures("spacy_docrel.GCNN.v1")
def build_gcnn(
    encoder: EncoderBlueprint,
    loss: RelationLoss,
    *,
    edges: Sequence[str] = FAMILIES,
    width: int = 140,
    blocks: int = 2,
    own_labels: int = 4,
    gate: bool = False,
    pair_positions: bool = True,
    feature_width: int = 20,
    group_width: int = 0,
    dropout: float = 0.05,
    tagger: Tagging = False,
    learn_coreference: bool = False,
    window_words: int = 512,
    window_entities: int = 48,
) -> RelationModel:
    if not edges or not set(edges) <= set(FAMILIES):
        raise ValueError(f"`edges` takes one or more of {list(FAMILIES)}, but got {list(edges)}.")
    scorer = partial(
        GCNN,
        families=sorted(set(edges)),
        width=width,
        blocks=blocks,
        own_labels=own_labels,
        gate=gate,
        pair_positions=pair_positions,
        feature_width=feature_width,
        group_width=group_width,
        dropout=dropout,
    )
    window = WindowLimits(window_words, window_entities)
    return RelationModel(Blueprint(encoder, scorer, loss, tagger, window, coreference=learn_coreference))


class GCNN(PairScorer):
    def __init__(
        self,
        encoder: Encoder,
        schema: Schema,
        *,
        families: Sequence[str],
        width: int,
        blocks: int,
        own_labels: int,
        gate: bool,
        pair_positions: bool,
        feature_width: int,
        group_width: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.families, self.width, self.recomputes = families, 2 * width, pair_positions
        self.features = (
            PairPositions(feature_width, MAX_OFFSET)
            if pair_positions
            else EntityFeatures(len(schema.types), type_width=feature_width, number_width=feature_width)
        )
        self.context = encoder.context(self.features.width)
        self.projection = nn.Identity() if self.context.width == width else nn.Linear(self.context.width, width)
        self.labels = EdgeLabels(own_labels)
        self.blocks = nn.ModuleList(
            LabelledConvolution(width, self.labels.count, gate=gate, dropout=dropout) for _ in range(blocks)
        )
        linear = partial(nn.Linear, width, width, bias=False)
        self.as_head, self.as_tail = (nn.Sequential(linear(), nn.ReLU(), nn.Dropout(dropout), linear()) for _ in "ht")
        rows = partial(LabelOutput, labels=len(schema.labels), prior=-4.0)
        self.bilinear = PairBilinear(width, rows, group_width=group_width)

    def survey(self, graphs: Iterable[DocumentGraph]) -> None:
        if labels := [word_edges(graph, self.families).label for graph in graphs]:
            self.labels.fit(torch.cat(labels))

    def forward(self, words: Tensor, graph: DocumentGraph, pairs: Pairs) -> PairScores:
        if "dependency" in self.families:
            warn_if_unparsed(graph, f"edges = {list(FAMILIES[1:])}".replace("'", '"'))
        messages = self.labels(word_edges(graph, self.families))
        entity_words = graph.entity_words
        if isinstance(self.features, EntityFeatures):
            states = self.convolve(self.features(words, graph), graph.word_mask, messages)
            logits, entities = self.score(states, entity_words)
            vectors = torch.cat([entities[pairs.window, pairs.head], entities[pairs.window, pairs.tail]], dim=-1)
            return PairScores(logits[pairs], vectors)
        offsets = entity_offsets(graph, MAX_OFFSET)

        def read(chunk: Pairs) -> Tensor:
            window, head, tail = chunk
            sequence, message = (window[:, None] == messages.window).nonzero().unbind(1)
            own = Edges(sequence, *(column[message] for column in messages[1:]))
            inputs = self.features(words[window], offsets[window, head], offsets[window, tail])
            states = self.convolve(inputs, graph.word_mask[window], own)
            logits, entities = self.score(states, entity_words[window[:, None], torch.stack([head, tail], dim=1)])
            return torch.cat([logits[:, 0, 1], entities.flatten(1)], dim=1)

        return PairScores(*for_each_chunk(read, pairs, words.shape[1], dropout=True).tensor_split([-self.width], dim=1))

    def convolve(self, inputs: Tensor, mask: Tensor, messages: Edges) -> Tensor:
        states = self.projection(self.context(inputs, mask))
        for block in self.blocks:
            states = block(states, messages)
        return states

    def score(self, states: Tensor, entity_words: Tensor) -> tuple[Tensor, Tensor]:
        """states: (sequence, word, width). entity_words: (sequence, entity, word).

        Returns the smooth maximum over word pairs, (sequence, head, tail, 1 + label), and each entity's mean.
        """
        indices, real = move_to_front(entity_words.any(1))
        states, members = take(states, indices) * real[..., None], take(entity_words.mT, indices).mT
        by_words = self.bilinear(self.as_head(states), self.as_tail(states))
        by_tail = pool_logsumexp(by_words, members[:, None]).transpose(1, 2)
        return pool_logsumexp(by_tail, members[:, None]).transpose(1, 2), pool_mean(states, members)
