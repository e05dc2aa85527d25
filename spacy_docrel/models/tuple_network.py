"""The stages of SciREX as one torch module: mentions, coreference, saliency and tuples."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..entities.linkage import Linkage
from ..entities.phrases import Phrases
from ..features.company import describe_company
from ..features.prominence import PLACE_FEATURES, Places, describe_clusters
from ..layers.coreference import CoreferenceScorer
from ..layers.crf import best_spans, likely_spans
from ..layers.document import DocumentContext
from ..layers.encoders import Context
from ..layers.pooling import pool_groups
from ..layers.saliency import ClusterSaliency, MentionSaliency
from ..layers.tagger import CRFTagger, Tagged
from ..layers.tuples import TupleScorer
from ..text import Ints
from ..text.sections import Layout
from .base import Network, build_network
from .blueprint import NetworkBlueprint
from .predictor import Encode
from .schema import Schema


@dataclass(frozen=True)
class TupleBlueprint(NetworkBlueprint):
    roles: Sequence[str] | None
    arity: int | None
    width: int
    hidden_width: int
    head_width: int
    dropout: float
    mention_threshold: float | None
    saliency: Literal["cluster", "mention"]
    pooling: str
    linkage: Linkage


class Encoded(NamedTuple):
    layout: Layout
    places: Places
    states: Tensor
    """(word, width), from the encoder."""
    context: Tensor
    """(word, width), from the document's BiLSTM."""


@build_network.register(TupleBlueprint)
class TupleNetwork(Network):
    """A cluster is given as the (mention, 3) array of its mentions' first words, stops and types."""

    def __init__(self, blueprint: TupleBlueprint, schema: Schema, assets: dict[str, Any] | None = None) -> None:
        super().__init__(blueprint, schema, assets)
        types, words = len(schema.types), self.encoder.width
        head: dict[str, Any] = {"width": blueprint.head_width, "dropout": blueprint.dropout}
        self.mention_threshold, self.linkage = blueprint.mention_threshold, blueprint.linkage
        self.arity = blueprint.arity or len(schema.roles)
        self.document = DocumentContext(
            words, width=blueprint.width, hidden_width=blueprint.hidden_width, dropout=blueprint.dropout
        )
        self.tagger = CRFTagger(Context(self.document.width), types, hidden_width=blueprint.hidden_width)
        self.coreference = CoreferenceScorer(words, types)
        self.attention = nn.Linear(self.document.width, 1, bias=False)
        self.dropout = nn.Dropout(blueprint.dropout)
        mention_width = 3 * self.document.width + PLACE_FEATURES
        self.saliency: nn.Module = (
            ClusterSaliency(words, types, **head)
            if blueprint.saliency == "cluster"
            else MentionSaliency(mention_width, types, **head)
        )
        self.tuples = TupleScorer(mention_width, types, pooling=blueprint.pooling, **head)
        self.eval()

    def read(self, layout: Layout, encode: Encode) -> Encoded:
        chunks = [layout.words.part(*bounds) for bounds in pairwise(layout.chunks.tolist())]
        # A CPU gains nothing from padding chunks into a batch.
        batches = [[chunk] for chunk in chunks] if self.attention.weight.is_cpu else [chunks]
        states = torch.cat([part for batch in batches for part in encode(batch)])
        return Encoded(layout, Places(layout), states, self.document(states, layout.words))

    def tag(self, text: Encoded) -> list[Tagged]:
        scores, threshold = torch.stack(self.tagger(text.context), dim=1), self.mention_threshold
        spans = best_spans(scores.cpu().numpy()) if threshold is None else likely_spans(scores, threshold)
        return list(map(Tagged._make, spans))

    def cluster(self, phrases: Phrases, logits: Tensor) -> list[Ints]:
        """logits: from `coreference`."""
        members = self.linkage.cluster_mentions(phrases, logits.detach().sigmoid().cpu().numpy())
        return [phrases.mentions[own] for own in members]

    def judge(self, text: Encoded, clusters: Sequence[Ints]) -> list[Tensor]:
        """For each cluster, the saliency logits of its mentions, or the one logit of the whole."""
        if isinstance(self.saliency, MentionSaliency):
            mentions = np.concatenate(clusters)
            logits = self.saliency(self._embed(text, text.context, mentions), self._tensor(mentions[:, 2]))
            return list(logits.split(list(map(len, clusters))))
        words = [np.concatenate([np.arange(first, stop) for first, stop, _ in own.tolist()]) for own in clusters]
        vectors = pool_groups(text.states, words) - text.states.mean(0)
        return list(self.saliency(vectors, *map(self._tensor, describe_clusters(text.places, clusters))).split(1))

    def relate(self, text: Encoded, clusters: Sequence[Ints], types: Sequence[int], candidates: Ints) -> Tensor:
        """The logits of the candidates, which index the clusters.

        The few tuples of a document are too noisy a signal to share the BiLSTM with the tagger, so they only read it.
        """
        sentences = [text.layout.words.sentences[own[:, 0]] for own in clusters]
        chunks = [text.layout.chunk_of(own[:, 0]) for own in clusters]
        mentions = self._embed(text, nn.functional.normalize(text.context.detach()), np.concatenate(clusters))
        entities = self.tuples.pool(mentions, chunks, self._tensor(np.array(types)), len(text.layout.chunks) - 1)
        return self.tuples(entities, *map(self._tensor, (candidates, describe_company(sentences, chunks, candidates))))

    def _embed(self, text: Encoded, context: Tensor, mentions: Ints) -> Tensor:
        """Each mention's first word, last word, attended words and place."""
        first, stop, _ = mentions.T
        attended = pool_groups(context, list(map(np.arange, first, stop)), self.attention(context)[:, 0])
        words = self.dropout(torch.cat([context[first], context[stop - 1], attended], dim=1))
        return torch.cat([words, self._tensor(text.places.describe(mentions))], dim=1)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.attention.weight.device)
