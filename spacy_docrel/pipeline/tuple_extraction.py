"""The way from a Doc to its tuples: mentions, clusters, saliency, candidates."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch

from ..annotations import Annotation, EntityRecord, Mention, TupleRecord, read_annotation
from ..annotations.names import commonest, fullest_name
from ..entities import find_mentions
from ..entities.phrases import Phrases
from ..entities.shortlist import Shortlist
from ..entities.tuples import EMPTY, choose_evidence, is_named, list_candidates, name_roles
from ..models.mentions import locate_entities
from ..models.scirex import TupleModel
from ..models.tuple_network import Encoded
from ..text import Words
from ..text.sections import Layout
from .decoding import DECIMALS
from .spans import to_rows, to_spans

Entities = tuple[EntityRecord, ...]


class Stages:
    """The stages for one document, which is encoded once. Each takes records, so any of them can be given gold ones."""

    def __init__(self, model: TupleModel, words: Words, key: str) -> None:
        self.words, self.network, self._encode = words, model.network, model.shim.predictor
        self.schema = self.network.schema
        self.given = read_annotation(words.doc, key) or Annotation(assigned=False)

    def annotate(self, mentions: str, shortlist: Shortlist, threshold: float) -> Annotation:
        old = self.given
        entities = self.judge(old.entities if old.assigned else self.find_entities(mentions))
        tuples = self.relate(entities, shortlist(entities), threshold)
        kept = old if old.assigned else Annotation(assigned=False, sections=old.sections, id=old.id)
        return replace(kept, entities=entities, tuples=tuples)

    @cached_property
    def text(self) -> Encoded:
        return self.network.read(Layout.from_words(self.words, self.given.sections), self._encode)

    @torch.no_grad()
    def find_entities(self, source: str) -> Entities:
        """source: where the mentions come from, as in the `mentions` setting."""
        words, schema = self.words, self.schema
        if not len(words):
            return ()
        if source == "model":  # The tagger has learned whether an article belongs to a name.
            return self.cluster(Phrases.from_mentions(words, self.network.tag(self.text)))
        spans = find_mentions(words, source, lambda: to_spans(words, self.network.tag(self.text), schema))
        known = [span for span in spans if schema.type_id(span.label_) or not schema.types]
        return self.cluster(Phrases.from_mentions(words, to_rows(words, known, schema)))

    @torch.no_grad()
    def link(self, phrases: Phrases) -> torch.Tensor:
        """The coreference logits of `phrases.pairs`."""
        return self.network.coreference(self.text.states, phrases)

    def cluster(self, phrases: Phrases) -> Entities:
        clusters = self.network.cluster(phrases, self.link(phrases)) if len(phrases) else []
        return tuple(self._entity(own.tolist()) for own in clusters)

    @torch.no_grad()
    def judge(self, entities: Entities) -> Entities:
        """The entities with their saliency. One that is known already, as 0 or 1, stays."""
        named = [index for index, entity in enumerate(entities) if is_named(entity)]
        if all(entities[index].saliency in (0, 1) for index in named):
            return entities
        logits = self.network.judge(self.text, locate_entities(self.words, (entities[i] for i in named), self.schema))
        scores = _scores(torch.stack([own.max() for own in logits])).clip(10**-DECIMALS, 1 - 10**-DECIMALS)
        judged = dict(zip(named, scores.tolist(), strict=True))
        return tuple(e if e.saliency in (0, 1) else e._replace(saliency=judged.get(i)) for i, e in enumerate(entities))

    @torch.no_grad()
    def relate(self, entities: Entities, chosen: Sequence[int], threshold: float) -> tuple[TupleRecord, ...]:
        """The tuples of the chosen entities, best first."""
        types = [self.schema.type_id(entities[index].label) for index in chosen]
        labels = list(map(self.schema.type_name, types))
        candidates = list_candidates(labels, self.schema.roles, self.network.arity)
        if not len(candidates):
            return ()
        clusters = locate_entities(self.words, (entities[index] for index in chosen), self.schema)
        scores = _scores(self.network.relate(self.text, clusters, types, candidates))
        records = []
        for row, score in zip(candidates.tolist(), scores.tolist(), strict=True):
            if score >= threshold:
                cited = choose_evidence([self.words.sentences[clusters[i][:, 0]] for i in row if i != EMPTY])
                evidence = tuple(self.words.sentence_offsets[sentence] for sentence in cited)
                records.append(TupleRecord(name_roles(row, self.schema.roles, chosen), score, evidence))
        return tuple(sorted(records, key=lambda record: -record.score))

    def _entity(self, rows: list[list[int]]) -> EntityRecord:
        """It is named by the fullest of its usual spellings, since a rare long one is mostly a description."""
        mentions = tuple(Mention(*self.words.offsets(first, stop), self.schema.type_name(i)) for first, stop, i in rows)
        counts = Counter(self.words.source[mention.start : mention.end] for mention in mentions)
        usual = [text for text, count in counts.items() if 2 * count > max(counts.values())]
        return EntityRecord(fullest_name(usual), commonest(mention.label for mention in mentions), mentions)


def _scores(logits: torch.Tensor) -> np.ndarray:
    return logits.sigmoid().cpu().numpy().astype(float).round(DECIMALS)
