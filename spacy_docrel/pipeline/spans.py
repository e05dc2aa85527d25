"""Mentions as a network has them, in words and type indices, and as Spans."""

from collections.abc import Iterable, Sequence

from spacy.tokens import Span

from ..layers.tagger import Tagged
from ..models import Schema
from ..text import Words


def to_spans(words: Words, tagged: Iterable[Sequence[int]], schema: Schema) -> list[Span]:
    doc, tokens = words.doc, words.tokens
    return [Span(doc, tokens[first], tokens[stop - 1] + 1, schema.type_name(i)) for first, stop, i in tagged]


def to_rows(words: Words, spans: Sequence[Span], schema: Schema) -> list[Tagged]:
    first, stop = words.locate([(span.start_char, span.end_char) for span in spans])
    return list(map(Tagged, first.tolist(), stop.tolist(), (schema.type_id(span.label_) for span in spans)))
