"""ACNN and APCNN: a convolution over each sentence that names a pair, and attention over that bag of sentences.

Lin, Shen, Liu, Luan and Sun (ACL 2016), "Neural Relation Extraction with Selective Attention over Instances",
as Ye et al. (AAAI 2020) use them under relation constraints.
"""

from functools import partial
from typing import Literal

import torch
from spacy.util import registry
from torch import Tensor, nn

from ..graph import DocumentGraph, Pairs, WindowLimits
from ..graph.geometry import entity_offsets
from ..layers.chunks import for_each_chunk
from ..layers.encoders import Encoder
from ..layers.entity_features import PairPositions
from ..layers.indexed import LabelOutput
from ..layers.pooling import masked_softmax, pool_max
from .blueprint import Blueprint, EncoderBlueprint, Tagging
from .losses import RelationLoss
from .schema import Schema
from .scorer import PairScorer, PairScores
from .wrapper import RelationModel

MAX_OFFSET = 60


@registry.architectures("spacy_docrel.BagAttention.v1")
def build_bag_attention(
    encoder: EncoderBlueprint,
    loss: RelationLoss,
    *,
    variant: Literal["ACNN", "APCNN"] = "APCNN",
    filters: int = 230,
    position_width: int = 5,
    dropout: float = 0.5,
    tagger: Tagging = False,
    learn_coreference: bool = False,
    window_words: int = 512,
    window_entities: int = 48,
) -> RelationModel:
    scorer = partial(
        BagAttention, piecewise=variant == "APCNN", filters=filters, position_width=position_width, dropout=dropout
    )
    window = WindowLimits(window_words, window_entities)
    return RelationModel(Blueprint(encoder, scorer, loss, tagger, window, coreference=learn_coreference))


class BagAttention(PairScorer):
    def __init__(
        self, encoder: Encoder, schema: Schema, *, piecewise: bool, filters: int, position_width: int, dropout: float
    ) -> None:
        super().__init__()
        self.pieces = 3 if piecewise else 1
        self.width = self.pieces * filters
        self.positions = PairPositions(position_width, MAX_OFFSET)
        self.context = encoder.context(self.positions.width)
        self.recomputes = any(isinstance(layer, nn.Dropout) for layer in self.context.modules())
        self.convolution = nn.Conv1d(self.context.width, filters, 3, padding=1)
        self.query = None if piecewise else nn.Linear(self.width, 1, bias=False)
        self.dropout = nn.Dropout(dropout)
        self.output = LabelOutput(self.width, len(schema.labels))

    def forward(self, words: Tensor, graph: DocumentGraph, pairs: Pairs) -> PairScores:
        offsets = entity_offsets(graph, MAX_OFFSET)
        read = partial(self.read_bags, words, offsets, graph)
        sentences = for_each_chunk(read, pairs, words.shape[1], dropout=self.recomputes)
        bags = find_bags(graph, pairs)
        # ACNN has one query. APCNN tries each class's own row, and the class keeps its share of that softmax.
        queries = self.output if self.query is None else self.query
        weights = masked_softmax(queries.weight @ sentences.mT, bags[:, None])
        by_query = weights @ self.output(self.dropout(sentences))
        logits = by_query.log_softmax(-1).diagonal(dim1=1, dim2=2) if self.query is None else by_query[:, 0]
        best = logits[:, 1:].argmax(1) + 1 if self.query is None else torch.zeros_like(pairs.window)
        weights = weights[torch.arange(len(best)), best]
        return PairScores(logits, (weights[:, None] @ sentences)[:, 0], weights)

    def read_bags(self, words: Tensor, offsets: Tensor, graph: DocumentGraph, pairs: Pairs) -> Tensor:
        """(pair, sentence, width), zero for the sentences outside a pair's bag."""
        bags = find_bags(graph, pairs)
        pair, sentence = bags.nonzero().unbind(1)
        window = pairs.window[pair]
        lengths = graph.sentence_words.sum(-1)[window, sentence]
        steps = torch.arange(int(lengths.max()), device=words.device)
        mask = steps < lengths[:, None]
        at = (graph.sentence_start[window, sentence, None] + steps) * mask
        head, tail = (offsets[window[:, None], entity[pair, None], at] for entity in pairs[1:])
        states = self.context(self.positions(words[window[:, None], at], head, tail), mask) * mask[..., None]
        pieces = piece_numbers((head == MAX_OFFSET) & mask, (tail == MAX_OFFSET) & mask).clamp(max=self.pieces - 1)
        pooled = pool_max(self.convolution(states.mT).mT, pieces.where(mask, -1), self.pieces).flatten(1).relu()
        return pooled.new_zeros(*bags.shape, self.width).index_put((pair, sentence), pooled)

    def attention_loss(self, weights: Tensor, sentences: Tensor, cited: Tensor, related: Tensor) -> Tensor:
        """None: the point of a bag is that nobody knows which of its sentences state the fact."""
        return weights.new_zeros(len(weights))


def find_bags(graph: DocumentGraph, pairs: Pairs) -> Tensor:
    """(pair, sentence): those that mention both entities or, if there are none, either."""
    head, tail = (graph.entity_sentences[pairs.window, entity] for entity in pairs[1:])
    return torch.where((head & tail).any(1, keepdim=True), head & tail, head | tail)


def piece_numbers(in_head: Tensor, in_tail: Tensor) -> Tensor:
    """For each word, how many of the two entities' first mentions it comes after. All are (sentence, word)."""
    head, tail = ((inside.cumsum(1) > 0) & ~inside for inside in (in_head, in_tail))
    return (head.cumsum(1) > 0).long() + (tail.cumsum(1) > 0).long()
