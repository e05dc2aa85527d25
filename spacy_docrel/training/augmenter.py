import random
from collections import deque
from collections.abc import Iterator

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from ..annotations import Annotation, EntityRecord, read_annotation, write_annotation
from ..entities import find_mentions, group_mentions
from ..text import Words
from . import edits
from .corpus import Augmenter, make_example
from .passage import Passage

EXCERPT_SENTENCES = 4
MOST_JOINED = 200
"""Joining lists every pair, so a text with more entities than this is left alone."""
NOT_FOR_ENTITIES = ("tagger", "morphologizer", "parser", "attribute_ruler", "lemmatizer")


@registry.augmenters("spacy_docrel.Augmenter.v1")
def make_augmenter(
    *,
    swap_names: float = 0.0,
    confuse_types: float = 0.0,
    pronouns: float = 0.0,
    merge_countries: float = 0.0,
    cut: float = 0.0,
    join: float = 0.0,
    change_case: float = 0.0,
    recognise: float = 0.0,
    recogniser: str = "en_core_web_sm",
) -> Augmenter:
    """Each setting is a probability: for an entity in the first two, and for a document in the others.

    recogniser: the pipeline whose entities replace the gold ones under `recognise`.
    """
    ner = spacy.load(recogniser, exclude=NOT_FOR_ENTITIES) if recognise else None
    swapper = edits.NameSwapper(swap_names)
    earlier: deque[Passage] = deque(maxlen=50)

    def restructure(passage: Passage) -> Passage:
        if random.random() < cut:
            passage = edits.cut_sentences(passage, EXCERPT_SENTENCES)
        other = random.choice(earlier) if earlier and random.random() < join else None
        earlier.append(passage)
        if other and len(passage.annotation.entities) <= MOST_JOINED and not edits.share_names(passage, other):
            is_short = len(other.sentences) <= EXCERPT_SENTENCES
            parts = [passage, other if is_short else edits.cut_sentences(other, EXCERPT_SENTENCES)]
            passage = edits.join_passages(*random.sample(parts, 2))
        return edits.merge_countries(passage) if random.random() < merge_countries else passage

    def augment(nlp: Language, example: Example) -> Iterator[Example]:
        gold = read_annotation(example.reference)
        if gold is None or (gold.facts is None and gold.tuples is None) or not len(example.reference):
            yield example
            return
        passage = Passage.from_doc(example.reference, gold)
        passage = edits.with_references(passage) if random.random() < pronouns else edits.without_references(passage)
        if gold.tuples is None:  # A tuple rests on its whole document, and on all of its entities.
            passage = restructure(passage)
        passage = edits.confuse_types(swapper(passage), confuse_types)
        if random.random() < change_case:
            passage = edits.change_case(passage)
        example = make_example(nlp, passage.to_doc(nlp.vocab), gold_entities=True)
        if ner and random.random() < recognise:
            write_annotation(example.predicted, Annotation(_recognise(example.predicted, ner)))
        yield example

    return augment


def _recognise(doc: Doc, ner: Language) -> tuple[EntityRecord, ...]:
    """The entities as the component would form them behind `ner`, with its misses and its faulty boundaries."""
    words = Words.from_doc(ner(Doc(ner.vocab).from_bytes(doc.to_bytes(exclude=["spans"]))))
    return group_mentions(words, find_mentions(words, "ents", list), coreference=False)
