import random
from collections import deque
from collections.abc import Iterator

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from ..annotations import read_annotation
from . import edits
from .corpus import Augmenter, make_example
from .passage import Passage

EXCERPT_SENTENCES = 4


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
) -> Augmenter:
    """Each setting is a probability: for an entity in the first two, and for a document in the others."""
    swapper = edits.NameSwapper(swap_names)
    earlier: deque[Passage] = deque(maxlen=50)

    def augment(nlp: Language, example: Example) -> Iterator[Example]:
        gold = read_annotation(example.reference)
        if gold is None or gold.facts is None or not len(example.reference):
            yield example
            return
        passage = Passage.from_doc(example.reference, gold)
        passage = edits.with_references(passage) if random.random() < pronouns else edits.without_references(passage)
        if random.random() < cut:
            passage = edits.cut_sentences(passage, EXCERPT_SENTENCES)
        other = random.choice(earlier) if earlier and random.random() < join else None
        earlier.append(passage)
        if other and not edits.share_names(passage, other):
            is_short = sum(token.opens_sentence for token in other.tokens) <= EXCERPT_SENTENCES
            parts = [passage, other if is_short else edits.cut_sentences(other, EXCERPT_SENTENCES)]
            passage = edits.join_passages(*random.sample(parts, 2))
        if random.random() < merge_countries:
            passage = edits.merge_countries(passage)
        passage = edits.confuse_types(swapper(passage), confuse_types)
        if random.random() < change_case:
            passage = edits.change_case(passage)
        yield make_example(nlp, passage.to_doc(nlp.vocab), gold_entities=True)

    return augment
