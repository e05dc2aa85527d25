"""The way from Docs to their annotation: encoder, mentions, entities, windows, pair scores, facts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice

from spacy.tokens import Doc, Span

from ..annotations import Annotation, read_annotation
from ..entities import find_mentions, group_mentions
from ..graph import cut_windows
from ..layers.tagger import Tagged
from ..models import RelationModel
from ..text import Words
from .decoding import Decoder


@dataclass(frozen=True)
class Extraction:
    model: RelationModel
    decoder: Decoder
    mentions: str
    coreference: bool
    key: str

    def __call__(self, docs: Sequence[Doc]) -> list[Annotation]:
        return self.model.map_batches(self._annotate, self.model.predict(docs))

    def _annotate(self, texts: list[Words]) -> list[Annotation]:
        states = self.model.encode(texts)
        tag_batch = cache(partial(self.model.tag, states))

        def tag(index: int) -> list[Tagged]:
            return tag_batch()[index]

        annotations = [self._find_entities(words, partial(tag, i)) for i, words in enumerate(texts)]
        type_id, limits = self.decoder.schema.type_id, self.model.shim.blueprint.window
        windows = [cut_windows(words, a.entities, type_id, limits) for words, a in zip(texts, annotations, strict=True)]
        flat = [(document, window) for document, own in zip(states, windows, strict=True) for window in own]
        scores = iter(self.model.score([s for s, _ in flat], [w for _, w in flat], self.decoder.floor))
        return [
            replace(annotation, facts=self.decoder(words, list(islice(scores, len(own)))))
            for words, annotation, own in zip(texts, annotations, windows, strict=True)
        ]

    def _find_entities(self, words: Words, tag: Callable[[], list[Tagged]]) -> Annotation:
        old = read_annotation(words.doc, self.key) or Annotation(assigned=False)
        if old.assigned:
            return old
        mentions = find_mentions(words, self.mentions, lambda: self._spans(words, tag())) if len(words) else []
        entities = group_mentions(words, mentions, coreference=self.coreference) if mentions else ()
        return Annotation(entities, assigned=False, sections=old.sections, id=old.id)

    def _spans(self, words: Words, tagged: list[Tagged]) -> list[Span]:
        labels = ("", *self.decoder.schema.types)
        return [
            Span(words.doc, words.tokens[first], words.tokens[stop - 1] + 1, labels[type_id])
            for first, stop, type_id in tagged
        ]
