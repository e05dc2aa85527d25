"""DialogRE's F1c, which asks for each relation as soon as the dialogue has given it away."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations import Annotation, write_annotation
from ..annotations.views import span_at
from .metrics import harmonic
from .outcomes import read_gold

Predict = Callable[[list[Doc]], Sequence[Annotation]]


def conversational_f1(examples: Iterable[Example], predict: Predict, key: str) -> float:
    """Each section of a Doc is a turn. A fact's evidence is the turn in which its trigger first appears."""
    shares = []
    for example in examples:
        gold = read_gold(example, key)
        if gold is None or gold.labelled_pairs is None or not gold.sections:
            raise ValueError("F1c needs dialogues with turns and listed pairs, as `convert --from dialogre` gives.")
        openings = [_opening(example.predicted, gold, end, key) for _, end in gold.sections]
        texts, predictions = [doc.text.lower() for doc in openings], predict(openings)
        shares += [_pair_shares(gold, pair, texts, predictions) for pair in gold.labelled_pairs]
    precision, recall = np.mean(shares, axis=0).tolist() if shares else (0.0, 0.0)
    return harmonic(precision, recall)


def _opening(doc: Doc, gold: Annotation, end: int, key: str) -> Doc:
    """The dialogue up to a character, with the entities as far as they have been mentioned."""
    opening = span_at(doc, 0, end).as_doc()
    entities = tuple(e._replace(mentions=tuple(m for m in e.mentions if m.end <= end)) for e in gold.entities)
    write_annotation(opening, replace(gold, entities=entities, facts=None, sections=(), assigned=True), key)
    return opening


def _pair_shares(
    gold: Annotation, pair: tuple[int, int], texts: list[str], predictions: Sequence[Annotation]
) -> tuple[float, float]:
    """A pair's precision and recall over the turns, among the relations that can be judged at each."""
    due: dict[str, float] = defaultdict(lambda: np.inf)
    for fact in gold.facts or ():
        if (fact.head, fact.tail) == pair:
            due[fact.label] = min([due[fact.label], *(end for _, end in fact.evidence)])
    names = [gold.entities[index].name.lower().strip() for index in pair]
    correct = claimed = expected = 0
    for section, text, prediction in zip(gold.sections, texts, predictions, strict=True):
        is_last = section == gold.sections[-1]
        if is_last or all(name in text for name in names):
            pending = set() if is_last else {label for label, end in due.items() if end > section[1]}
            ours = {fact.label for fact in prediction.facts or () if (fact.head, fact.tail) == pair} - pending
            correct += len(ours & due.keys())
            claimed += len(ours)
            expected += len(due) - len(pending)
    return correct / claimed if claimed else 1.0, correct / expected if expected else 0.0
