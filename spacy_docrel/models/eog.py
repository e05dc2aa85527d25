"""EoG: vectors on the edges between entities, mentions and sentences, merged until they join entity pairs.

Christopoulou, Miwa and Ananiadou (EMNLP 2019), "Connecting the Dots: Document-level Neural Relation
Extraction with Edge-oriented Graphs".
"""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import torch
from spacy.util import registry
from torch import Tensor, nn

from ..graph import DocumentGraph, Pairs, WindowLimits
from ..graph.batch import both, positions, without_loops
from ..layers.edge_walk import EdgeWalk
from ..layers.encoders import Encoder
from ..layers.entity_features import EntityFeatures
from ..layers.indexed import LabelOutput
from ..layers.pooling import masked_softmax, pool_mean
from .blueprint import Blueprint, EncoderBlueprint, Tagging
from .losses import RelationLoss
from .schema import Schema
from .scorer import PairScorer, PairScores
from .wrapper import RelationModel

KINDS = "EMS"
"""Entities, mentions and sentences, in the order of the nodes."""
EDGES = ("MM", "ME", "MS", "ES", "SS_direct", "SS_indirect")
DISTANCES = 128


@registry.architectures("spacy_docrel.EoG.v1")
def build_eog(
    encoder: EncoderBlueprint,
    loss: RelationLoss,
    *,
    variant: Literal["EoG", "Full", "NoInf", "Sent"] = "EoG",
    edges: Sequence[str] = EDGES,
    width: int = 100,
    iterations: int = 3,
    beta: float = 0.8,
    average_walks: bool = False,
    normalise: bool = False,
    feature_width: int = 0,
    kind_width: int = 10,
    distance_width: int = 10,
    mention_context: bool = True,
    dropout: float = 0.3,
    tagger: Tagging = False,
    learn_coreference: bool = False,
    window_words: int = 512,
    window_entities: int = 48,
) -> RelationModel:
    if not edges or not set(edges) <= set(EDGES):
        raise ValueError(f"`edges` takes one or more of {list(EDGES)}, but got {list(edges)}.")
    by_variant = {
        "EoG": edges,
        "Full": [*EDGES, "EE"],
        "NoInf": ["EE"],
        "Sent": [edge for edge in edges if not edge.startswith("SS")],
    }
    scorer = partial(
        EoG,
        edges=by_variant[variant],
        full=variant == "Full",
        width=width,
        iterations=0 if variant == "NoInf" else iterations,
        beta=beta,
        average_walks=average_walks,
        kind_width=kind_width,
        distance_width=distance_width,
        mention_context=mention_context,
        dropout=dropout,
        normalise=normalise,
        feature_width=feature_width,
    )
    window = WindowLimits(window_words, window_entities, single_sentences=variant == "Sent")
    return RelationModel(Blueprint(encoder, scorer, loss, tagger, window, coreference=learn_coreference))


class EoG(PairScorer):
    def __init__(
        self,
        encoder: Encoder,
        schema: Schema,
        *,
        edges: Sequence[str],
        full: bool,
        width: int,
        iterations: int,
        beta: float,
        average_walks: bool,
        kind_width: int,
        distance_width: int,
        mention_context: bool,
        dropout: float,
        normalise: bool = False,
        feature_width: int = 0,
    ) -> None:
        super().__init__()
        self.width = width
        self.edges = frozenset(edges)
        self.full = full
        self.iterations = iterations
        self.features = EntityFeatures(len(schema.types), type_width=feature_width, number_width=feature_width)
        self.context = encoder.context(self.features.width)
        self.kind_embedding = nn.Embedding(len(KINDS), kind_width) if kind_width else None
        types = sorted({edge[:2] for edge in edges})
        # Each type's matrix, in parts: for its source and target nodes, for the context, and for the distance.
        self.ends = nn.ModuleDict({t: nn.Linear(self.context.width + kind_width, 2 * width, bias=False) for t in types})
        has_context = mention_context and "MM" in types
        self.mention_context = nn.Linear(self.context.width, width, bias=False) if has_context else None
        self.distances = nn.ModuleDict(
            {
                name: nn.Sequential(
                    nn.Embedding(DISTANCES, distance_width), nn.Linear(distance_width, width, bias=False)
                )
                for name in types
                if name in ("MM", "SS") and distance_width
            }
        )
        self.walk = EdgeWalk(width, beta=beta, average=average_walks) if iterations else None
        self.norm = nn.LayerNorm(width, elementwise_affine=False) if normalise else nn.Identity()
        self.dropout = nn.Dropout(dropout)
        self.output = LabelOutput(width, len(schema.labels), prior=-4.0)

    def forward(self, words: Tensor, graph: DocumentGraph, pairs: Pairs) -> PairScores:
        edges, exists = self.first_edges(self.context.read_sentences(self.features(words, graph), graph), graph)
        if self.walk is not None:
            scored = torch.zeros_like(exists).index_put_(tuple(pairs), exists.new_ones(()))
            is_entity = positions(exists) < graph.entity_type.shape[1]
            # The last round needs only the scored pairs, and the one before it only the edges at an entity.
            wanted = [torch.ones_like(exists)] * self.iterations + [is_entity[:, None] | is_entity, scored]
            for mask in wanted[-self.iterations :]:
                edges, exists = self.walk(edges, exists, mask)
        vectors = self.norm(edges[pairs])
        return PairScores(self.output(self.dropout(vectors)), vectors)

    def first_edges(self, words: Tensor, graph: DocumentGraph) -> tuple[Tensor, Tensor]:
        """The edges before any walk, (window, node, node, width), and which of them exist."""
        mentions = pool_mean(words, graph.mention_words)
        nodes = {
            "E": pool_mean(mentions, graph.entity_mentions),
            "M": mentions,
            "S": pool_mean(words, graph.sentence_words),
        }
        if self.kind_embedding is not None:
            for kind, embedding in zip(KINDS, self.kind_embedding.weight, strict=True):
                nodes[kind] = torch.cat([nodes[kind], embedding.expand(*nodes[kind].shape[:2], -1)], dim=-1)
        links, extras = self.links(graph), self.extras(words, mentions, graph)

        def block(source: str, target: str) -> tuple[Tensor, Tensor]:
            name = source + target if source + target in links else target + source
            mask = links[name] if name == source + target else links[name].mT
            if name not in self.ends:
                return words.new_zeros(*mask.shape, self.width), torch.zeros_like(mask)
            as_source, as_target = self.ends[name](nodes[source]), self.ends[name](nodes[target])
            vectors = as_source[:, :, None, : self.width] + as_target[:, None, :, self.width :] + extras.get(name, 0)
            return vectors * mask[..., None], mask

        blocks = [[block(source, target) for target in KINDS] for source in KINDS]
        edges, exists = (torch.cat([torch.cat([b[i] for b in row], dim=2) for row in blocks], dim=1) for i in (0, 1))
        return edges, exists

    def links(self, graph: DocumentGraph) -> dict[str, Tensor]:
        """For each type of edge, the nodes that it joins."""
        masks = {"E": graph.entity_mask, "M": graph.mention_mask, "S": graph.sentence_mask}
        links = {a + b: masks[a][:, :, None] & masks[b][:, None] for a, b in ("ME", "MS", "ES")}
        links |= {2 * kind: without_loops(both(mask)) for kind, mask in masks.items()}
        if self.full:
            return links
        direct = _sentence_gaps(graph) == 1
        return links | {
            "MM": graph.same_sentence,
            "ME": graph.entity_mentions.mT,
            "MS": graph.sentence_mentions.mT,
            "ES": graph.entity_sentences,
            "SS": links["SS"] & torch.where(direct, "SS_direct" in self.edges, "SS_indirect" in self.edges),
        }

    def extras(self, words: Tensor, mentions: Tensor, graph: DocumentGraph) -> dict[str, Tensor]:
        """What the context and the distances add to the MM and SS edges."""
        gaps = {"MM": mention_gaps(graph), "SS": _sentence_gaps(graph)}
        extras = {name: layer(gaps[name].clamp(max=DISTANCES - 1)) for name, layer in self.distances.items()}
        if self.mention_context is not None:
            context = self.mention_context(context_weights(words, mentions, graph) @ words)
            extras["MM"] = extras.get("MM", 0) + (context[:, :, None] + context[:, None]) / 2
        if "MM" in extras:
            extras["MM"] = extras["MM"] * graph.same_sentence[..., None]
        return extras


def context_weights(words: Tensor, mentions: Tensor, graph: DocumentGraph) -> Tensor:
    """Each mention's attention over the other words of its sentence: (window, mention, word)."""
    own_sentence = graph.mention_sentence[:, :, None] == graph.word_sentence[:, None]
    return masked_softmax(mentions @ words.mT, own_sentence & graph.word_mask[:, None] & ~graph.mention_words)


def mention_gaps(graph: DocumentGraph) -> Tensor:
    """From one mention's last word to the other's first; between their last words if they overlap."""
    last = graph.mention_end - 1
    onward = graph.mention_start[:, None] - last[:, :, None]
    gap = torch.maximum(onward, onward.mT)
    return torch.where(gap > 0, gap, (last[:, None] - last[:, :, None]).abs())


def _sentence_gaps(graph: DocumentGraph) -> Tensor:
    return (graph.sentences[:, None] - graph.sentences[:, :, None]).abs()
