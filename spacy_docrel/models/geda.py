"""GEDA: sentences attend to pairs, a graph refines them, and pairs attend to sentences.

Li, Ye, Sheng, Xie, Xi and Zhang (COLING 2020), "Graph Enhanced Dual Attention Network for Document-Level
Relation Extraction".
"""

from functools import partial

import torch
from spacy.util import registry
from torch import Tensor, nn

from ..graph import DocumentGraph, Pairs, WindowLimits
from ..graph.batch import linked
from ..layers.bilinear import PairBilinear
from ..layers.encoders import Encoder
from ..layers.entity_features import EntityFeatures
from ..layers.evidence import EvidenceModel
from ..layers.evidence_rules import HeaviestSentences
from ..layers.indexed import LabelOutput
from ..layers.pooling import masked_softmax, pool_entities, pool_max
from .blueprint import Blueprint, EncoderBlueprint, Tagging
from .losses import RelationLoss
from .schema import Schema
from .scorer import PairScorer, PairScores
from .wrapper import RelationModel


@registry.architectures("spacy_docrel.GEDA.v1")
def build_geda(
    encoder: EncoderBlueprint,
    loss: RelationLoss,
    *,
    width: int = 128,
    feature_width: int = 20,
    group_width: int = 0,
    graph: bool = True,
    pair_features: bool = True,
    duality_weight: float = 1.0,
    evidence_weight: float = 0.3,
    dropout: float = 0.2,
    tagger: Tagging = False,
    learn_coreference: bool = False,
    window_words: int = 512,
    window_entities: int = 48,
) -> RelationModel:
    scorer = partial(
        GEDA,
        width=width,
        feature_width=feature_width,
        group_width=group_width,
        graph=graph,
        pair_features=pair_features,
        duality_weight=duality_weight,
        evidence_weight=evidence_weight,
        dropout=dropout,
    )
    window = WindowLimits(window_words, window_entities)
    return RelationModel(Blueprint(encoder, scorer, loss, tagger, window, coreference=learn_coreference))


class GEDA(PairScorer):
    def __init__(
        self,
        encoder: Encoder,
        schema: Schema,
        *,
        width: int,
        feature_width: int,
        group_width: int,
        graph: bool,
        pair_features: bool,
        duality_weight: float,
        evidence_weight: float,
        dropout: float,
    ) -> None:
        super().__init__()
        self.graph, self.pair_features = graph, pair_features
        self.duality_weight, self.evidence_weight = duality_weight, evidence_weight
        self.width = (1 + pair_features) * width
        self.features = EntityFeatures(len(schema.types), type_width=feature_width, number_width=feature_width)
        self.context = encoder.context(self.features.width)
        rows = partial(nn.Linear, out_features=width)
        self.first_pairs = PairBilinear(self.context.width, rows, group_width=group_width)
        self.sentence_query = nn.Linear(self.context.width, width, bias=False)
        self.entity_node = nn.Linear(self.context.width, width, bias=False)
        self.convolution = nn.Linear(width, width, bias=False)
        self.refined_pairs = PairBilinear(width, rows, group_width=group_width)
        self.sentence_key = nn.Linear(width, width, bias=False)
        self.dropout = nn.Dropout(dropout)
        self.output = LabelOutput(self.width, len(schema.labels), prior=-4.0)

    def forward(self, words: Tensor, graph: DocumentGraph, pairs: Pairs) -> PairScores:
        to_pairs, to_sentences, refined, context = self.attend(words, graph)
        vectors = torch.cat([refined[pairs], context[pairs]], dim=-1) if self.pair_features else context[pairs]
        duality = duality_loss(to_pairs, to_sentences.flatten(1, 2), graph)[pairs.window]
        logits = self.output(self.dropout(vectors))
        return PairScores(logits, vectors, to_sentences[pairs], penalty=self.duality_weight * duality)

    def attend(self, words: Tensor, graph: DocumentGraph) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The sentences' attention, (window, sentence, entity * entity), and the pairs', (window, entity, entity,
        sentence); then the refined pair vectors and what they attend to, each (window, entity, entity, width).
        """
        words = self.context(self.features(words, graph), graph.word_mask)
        sentences = pool_max(words, graph.word_sentence, graph.sentences.shape[1])
        entities = pool_entities(words, graph)
        first = self.first_pairs(entities, entities).flatten(1, 2)
        to_pairs = masked_softmax(
            self.sentence_query(sentences) @ first.mT,
            graph.sentence_mask[:, :, None] & graph.entity_pairs.flatten(1)[:, None],
        )

        nodes = torch.cat([self.entity_node(entities), to_pairs @ first], dim=1)
        messages = self.convolution(self.dropout(nodes))
        # Entities in the same sentences have the same neighbours, so only the residual keeps them apart.
        nodes = nodes + (normalise(entity_sentence_graph(graph)) @ messages if self.graph else messages).relu()
        entities, sentences = nodes.split([entities.shape[1], sentences.shape[1]], dim=1)
        refined = self.refined_pairs(entities, entities)
        to_sentences = masked_softmax(
            refined @ self.sentence_key(sentences).mT[:, None],
            graph.entity_pairs[..., None] & graph.sentence_mask[:, None, None],
        )
        return to_pairs, to_sentences, refined, to_sentences @ sentences[:, None]

    def evidence_model(self, encoder: Encoder) -> EvidenceModel:
        return HeaviestSentences()

    def attention_loss(self, weights: Tensor, sentences: Tensor, cited: Tensor, related: Tensor) -> Tensor:
        """The divergence from even weights on a fact's evidence, or on all sentences where there is no fact."""
        wanted = torch.where(related[:, None], cited, sentences).float()
        wanted = wanted / wanted.sum(-1, keepdim=True).clamp(min=1)
        return self.evidence_weight * (wanted.xlogy(wanted) - wanted * (weights + 1e-12).log()).sum(-1)


def entity_sentence_graph(graph: DocumentGraph) -> Tensor:
    """(window, node, node), entities first. Each real node has a loop."""
    occurs = graph.entity_sentences
    sentences = linked(occurs.mT, occurs.mT) | torch.diag_embed(graph.sentence_mask)
    return torch.cat([torch.cat([linked(occurs, occurs), occurs], 2), torch.cat([occurs.mT, sentences], 2)], 1)


def normalise(adjacency: Tensor) -> Tensor:
    scale = adjacency.sum(-1).clamp(min=1).rsqrt()
    return scale[:, :, None] * adjacency * scale[:, None]


def duality_loss(to_pairs: Tensor, to_sentences: Tensor, graph: DocumentGraph) -> Tensor:
    """to_pairs: (window, sentence, pair). to_sentences: (window, pair, sentence). Returns (window,)."""
    cells = graph.sentence_mask.sum(1) * graph.entity_pairs.sum((1, 2))
    return ((to_pairs - to_sentences.mT).square().sum((1, 2)) + 1e-12).sqrt() / cells
