"""DocRED's baselines: entities are means of encoded words, and a pair's score is bilinear in them.

Yao et al. (ACL 2019), "DocRED: A Large-Scale Document-Level Relation Extraction Dataset".
The encoder makes this the CNN, the LSTM or the BiLSTM.
"""

from functools import partial
from typing import Literal

import torch
from spacy.util import registry
from torch import Tensor, nn

from ..graph import DocumentGraph, Pairs, WindowLimits
from ..graph.batch import positions
from ..layers.bilinear import BilinearClassifier, ContextAwareClassifier
from ..layers.chunks import for_each_chunk
from ..layers.encoders import BiLSTMContext, Encoder
from ..layers.entity_features import EntityFeatures
from ..layers.evidence import EvidenceModel, PairCues
from ..layers.evidence_rules import MentioningSentences
from ..layers.indexed import LabelOutput
from ..layers.pooling import NEVER, pool_entities, take
from .blueprint import Blueprint, EncoderBlueprint, Tagging
from .losses import RelationLoss
from .schema import Schema
from .scorer import PairScorer, PairScores
from .wrapper import RelationModel

Evidence = Literal["neural", "heuristic", "shared"]


@registry.architectures("spacy_docrel.Bilinear.v1")
def build_bilinear(
    encoder: EncoderBlueprint,
    loss: RelationLoss,
    *,
    width: int = 128,
    context_aware: bool = False,
    type_width: int = 20,
    number_width: int = 20,
    distance_width: int = 20,
    group_width: int = 0,
    evidence: Evidence = "neural",
    dropout: float = 0.0,
    tagger: Tagging = False,
    learn_coreference: bool = False,
    window_words: int = 512,
    window_entities: int = 48,
) -> RelationModel:
    scorer = partial(
        Bilinear,
        width=width,
        context_aware=context_aware,
        type_width=type_width,
        number_width=number_width,
        distance_width=distance_width,
        group_width=group_width,
        evidence=evidence,
        dropout=dropout,
    )
    window = WindowLimits(window_words, window_entities)
    return RelationModel(Blueprint(encoder, scorer, loss, tagger, window, coreference=learn_coreference))


class Bilinear(PairScorer):
    def __init__(
        self,
        encoder: Encoder,
        schema: Schema,
        *,
        width: int,
        context_aware: bool,
        type_width: int,
        number_width: int,
        distance_width: int,
        group_width: int,
        evidence: Evidence,
        dropout: float,
    ) -> None:
        super().__init__()
        self.schema, self.evidence = schema, evidence
        self.features = EntityFeatures(len(schema.types), type_width=type_width, number_width=number_width)
        self.context = encoder.context(self.features.width)
        self.projection = nn.Sequential(nn.Linear(self.context.width, width), nn.ReLU(), nn.Dropout(dropout))
        classifier = partial(ContextAwareClassifier, activation=nn.Identity()) if context_aware else BilinearClassifier
        self.classifier = classifier(width, len(schema.labels), group_width=group_width, distance_width=distance_width)
        self.width = self.classifier.width

    def forward(self, words: Tensor, graph: DocumentGraph, pairs: Pairs) -> PairScores:
        words = self.projection(self.context(self.features(words, graph), graph.word_mask))
        return PairScores(*self.classifier(pool_entities(words, graph), graph, pairs))

    def evidence_model(self, encoder: Encoder) -> EvidenceModel:
        if self.evidence == "neural":
            return EvidencePredictor(encoder.width, self.schema, self.width // 2)
        return MentioningSentences() if self.evidence == "heuristic" else super().evidence_model(encoder)


class EvidencePredictor(EvidenceModel):
    """Reads the text anew for each pair, with its two entities flagged, and scores each sentence from its ends."""

    def __init__(self, word_width: int, schema: Schema, width: int, feature_width: int = 20) -> None:
        super().__init__()
        self.types = EntityFeatures(len(schema.types), type_width=feature_width, number_width=0)
        self.roles = nn.Linear(2, feature_width, bias=False)
        self.lstm = BiLSTMContext(word_width + 2 * feature_width, hidden_width=width, input_dropout=0.0, dropout=0.0)
        self.projection = nn.Sequential(nn.Linear(self.lstm.width, width), nn.ReLU())
        self.output = nn.Linear(2 * width, 1, bias=False)
        # The paper's last layer is linear in the relation's embedding, which therefore amounts to this bias.
        self.relation_bias = LabelOutput(1, len(schema.labels))

    def forward(self, words: Tensor, graph: DocumentGraph, pairs: Pairs, cues: PairCues) -> Tensor:
        words = self.types(words, graph)
        entity_words, first = graph.entity_words, graph.sentence_start
        last = (graph.sentence_words * positions(words)).amax(-1)

        def read(chunk: Pairs) -> Tensor:
            window, head, tail = chunk
            roles = self.roles(torch.stack([entity_words[window, head], entity_words[window, tail]], dim=-1).float())
            states = self.lstm(torch.cat([words[window], roles], dim=-1), graph.word_mask[window])
            ends = [self.projection(take(states, end[window])) for end in (first, last)]
            return self.output(torch.cat(ends, dim=-1))[..., 0]

        shares = cues.labels / cues.labels.sum(-1, keepdim=True).clamp(min=1)
        bias = shares @ self.relation_bias(words.new_ones(1))[1:, None]
        logits = for_each_chunk(read, pairs, words.shape[1], dropout=False) + bias
        return logits.masked_fill(~graph.sentence_mask[pairs.window], NEVER)
