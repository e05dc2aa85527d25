"""Where mentions come from."""

from collections.abc import Callable, Iterable

from spacy.tokens import Span

from ..annotations.names import trim
from ..text import Words


def find_mentions(words: Words, source: str, tag: Callable[[], list[Span]]) -> list[Span]:
    """The distinct mentions of a Doc in text order.

    source: "auto", "ents", "model", "both", or the key of a span group. tag: runs the model's tagger.
    """
    doc = words.doc
    if source == "auto":
        source = "ents" if doc.has_annotation("ENT_IOB") else "model"
    if source in ("ents", "both") and not doc.has_annotation("ENT_IOB"):
        raise ValueError(
            f'mentions="{source}" reads doc.ents, but no entity recogniser has run on this Doc. Add "ner" or '
            '"entity_ruler" earlier in the pipeline, or set mentions="auto" to use the model\'s own tagger.'
        )
    if source in ("ents", "both"):
        given: Iterable[Span] = doc.ents
    elif source == "model":
        given = []
    elif source in doc.spans:
        given = doc.spans[source]
    else:
        raise ValueError(
            f"mentions={source!r} names a span group that this Doc does not have (it has {list(doc.spans)}). Add the "
            'component that sets it earlier in the pipeline, or choose "auto", "ents", "model" or "both".'
        )
    mentions = [trim(span, opens_sentence=span.start in words.sentence_openers) for span in given if span.text.strip()]
    if source in ("model", "both"):
        taken = {i for span in mentions for i in range(span.start, span.end)}
        # The tagger has already judged whether a capitalised article is part of the name.
        tagged = (trim(span, opens_sentence=False) for span in tag())
        mentions += [span for span in tagged if taken.isdisjoint(range(span.start, span.end))]
    distinct = {(span.start, span.end, span.label, span.kb_id): span for span in mentions}
    return sorted(distinct.values(), key=lambda span: (span.start, span.end))
