"""What one annotated document teaches each stage of a `TupleNetwork`."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ..annotations import Annotation
from ..entities.matching import GoldClusters
from ..entities.phrases import Phrases
from ..entities.tuples import gold_candidates
from ..layers.coreference import coreference_loss
from ..layers.tagger import Tagged
from ..text import Ints, Words
from ..text.sections import Layout
from .mentions import locate_entities
from .predictor import Encode
from .tuple_network import Encoded, TupleNetwork

TAGGER_WEIGHT = 5.0
"""Its loss is a mean over words, most of which are plainly outside."""


def stage_losses(network: TupleNetwork, encode: Encode, words: Words, gold: Annotation) -> Iterator[Tensor]:
    """Later stages start from the gold mentions. Only saliency takes the model's own clusters.

    Gold clusters would give its answer away where, as in SciREX, only salient entities have their mentions joined.
    """
    text = network.read(Layout.from_words(words, gold.sections), encode)
    entities = locate_entities(words, gold.entities, network.schema)
    phrases = Phrases.from_clusters(words, entities)
    yield TAGGER_WEIGHT / len(words) * network.tagger.loss(text.context, map(Tagged._make, phrases.mentions.tolist()))
    if not len(phrases):
        return

    salient = GoldClusters(words, gold)
    logits = network.coreference(text.states, phrases)
    yield coreference_loss(logits, *phrases.count_links(entities, salient.judged))
    if gold.tuples is not None:
        yield _saliency_loss(network, text, network.cluster(phrases, logits), salient)
        yield from _tuple_loss(network, text, entities, gold)


def _saliency_loss(network: TupleNetwork, text: Encoded, clusters: Sequence[Ints], salient: GoldClusters) -> Tensor:
    logits = network.judge(text, clusters)
    judged = [part for own, scores in zip(clusters, logits, strict=True) for part in np.split(own, len(scores))]
    targets = torch.tensor([salient.match(part[:, :2].tolist()) is not None for part in judged])
    return binary_cross_entropy_with_logits(torch.cat(logits), targets.to(logits[0]))


def _tuple_loss(network: TupleNetwork, text: Encoded, entities: Sequence[Ints], gold: Annotation) -> Iterator[Tensor]:
    """A document with many candidates counts more, but less than in proportion."""
    chosen, candidates, true = gold_candidates(gold, network.schema.roles, network.arity)
    if len(candidates):
        types = [network.schema.type_id(gold.entities[index].label) for index in chosen]
        logits = network.relate(text, [entities[index] for index in chosen], types, candidates)
        yield binary_cross_entropy_with_logits(logits, torch.tensor(true).to(logits)) * len(candidates) ** 0.5 / 4
