"""Lining predicted facts up with gold ones."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Literal, NamedTuple

from spacy.tokens import Doc
from spacy.training import Example

from ..annotations import Annotation, EntityRecord, Fact, read_annotation
from ..text import Words

SeenFacts = frozenset[tuple[str, str, str]]
"""The (head name, label, tail name) of a training set's facts, over all their mentions."""


class Gold(NamedTuple):
    label: str
    distance: int | None
    """In sentences, between the closest mentions. None if an entity has no mention."""
    evidence: int
    reachable: bool
    """Whether both entities were found."""
    fact: Fact
    """As first listed, between the gold entities."""


class Predicted(NamedTuple):
    label: str
    distance: int | None
    score: float
    evidence: int
    gold: Gold | None
    """The fact that this one matches, if it is correct."""
    shared_evidence: int
    seen: bool
    fact: Fact
    """Between the predicted entities."""
    evidence_mass: float = 0.0
    """The sentence weight that lies on the gold evidence."""


@dataclass
class Outcomes:
    gold: list[Gold] = field(default_factory=list)
    predicted: list[Predicted] = field(default_factory=list)
    mentions: list[int] = field(default_factory=lambda: [0, 0, 0])
    """How many named mentions are correct, predicted and gold."""


def collect_seen_facts(docs: Iterable[Doc]) -> SeenFacts:
    seen: set[tuple[str, str, str]] = set()
    for doc in docs:
        if annotation := read_annotation(doc):
            text = doc.text
            seen.update(names for fact in annotation.facts or () for names in _names(text, annotation, fact))
    return frozenset(seen)


def compare(examples: Iterable[Example], key: str, seen: SeenFacts = frozenset()) -> Outcomes:
    """Documents without labels are passed over, and if all are like that there is nothing to score."""
    outcomes, labelled = Outcomes(), False
    for example in examples:
        gold = read_gold(example, key)
        if gold is not None and gold.facts is not None:
            labelled = True
            predicted = read_annotation(example.predicted, key) or Annotation()
            _compare(Words.from_doc(example.reference), predicted, gold, seen, outcomes)
    if not labelled:
        raise ValueError(
            "No document has gold relations, so there is nothing to score. A DocRED file without "
            '"labels" (such as its test set) can be predicted on, but not scored.'
        )
    return outcomes


def is_for_others(examples: Sequence[Example], key: str, wanted: Literal["facts", "tuples"]) -> bool:
    """Whether a corpus has no such labels, but has those of another component. It is then passed over, not refused."""
    golds = list(filter(None, (read_annotation(e.reference, key) or read_annotation(e.reference) for e in examples)))
    if golds:
        return all(getattr(gold, wanted) is None for gold in golds) and any(g.facts or g.tuples for g in golds)
    docs = (example.reference for example in examples)
    return any(doc.cats or doc.spans or any(map(doc.has_annotation, ("ENT_IOB", "TAG", "POS"))) for doc in docs)


def read_gold(example: Example, key: str) -> Annotation | None:
    """Corpora are converted under the default key, which therefore serves a component of any key."""
    gold = read_annotation(example.reference, key) or read_annotation(example.reference)
    if gold is not None and example.predicted.text != example.reference.text:
        raise ValueError(f"The two Docs of an Example differ in their text: {example.reference.text[:60]!r}.")
    return gold


def _compare(words: Words, predicted: Annotation, gold: Annotation, seen: SeenFacts, outcomes: Outcomes) -> None:
    targets = match_entities(predicted.entities, gold.entities)
    found = set(targets)
    gold_homes, homes = ([_sentences(words, e) for e in a.entities] for a in (gold, predicted))
    cited: dict[tuple[int, str, int], set[int]] = {}
    listed: dict[tuple[int, str, int], Fact] = {}

    def triple(head: int, label: str, tail: int) -> tuple[int, str, int]:
        return (tail, label, head) if label in gold.scheme.undirected and tail < head else (head, label, tail)

    for fact in gold.facts or ():
        listed.setdefault(triple(*fact[:3]), fact)
        cited.setdefault(triple(*fact[:3]), set()).update(words.sentences_in(fact.evidence))
    golds = {
        (head, label, tail): Gold(
            label,
            _distance(gold_homes[head], gold_homes[tail]),
            len(evidence),
            {head, tail} <= found,
            listed[head, label, tail],
        )
        for (head, label, tail), evidence in cited.items()
    }
    outcomes.gold += golds.values()

    labelled = None if gold.labelled_pairs is None else set(gold.labelled_pairs)
    distinct: dict[tuple[int, str, int], Fact] = {}
    for fact in predicted.facts or ():
        distinct.setdefault(triple(*fact[:3]), fact)
    for fact in distinct.values():
        head, tail = targets[fact.head], targets[fact.tail]
        orders = [(head, tail), (tail, head)][: 1 + (fact.label in gold.scheme.undirected)]
        if labelled is not None and min(head, tail) >= 0 and labelled.isdisjoint(orders):
            continue
        key = triple(head, fact.label, tail)
        match, evidence = golds.pop(key, None), words.sentences_in(fact.evidence)
        theirs = cited[key] if match else set()
        as_gold = fact._replace(head=head, tail=tail)
        outcomes.predicted.append(
            Predicted(
                fact.label,
                match.distance if match else _distance(homes[fact.head], homes[fact.tail]),
                fact.score,
                len(evidence),
                match,
                len(evidence & theirs),
                match is not None and not seen.isdisjoint(_names(words.source, gold, as_gold)),
                fact,
                sum(
                    weight
                    for start, _, weight in fact.weights
                    if theirs and words.sentences_in([(start, start + 1)]) <= theirs
                ),
            )
        )
    ours, all_gold = ({span for e in a.entities for span in _spans(e)} for a in (predicted, gold))
    outcomes.mentions = [a + len(b) for a, b in zip(outcomes.mentions, (ours & all_gold, ours, all_gold), strict=True)]


def match_entities(predicted: Sequence[EntityRecord], gold: Sequence[EntityRecord]) -> list[int]:
    """For each predicted entity, the gold one with exactly the same named mentions, or -1."""
    if list(map(_spans, predicted)) == list(map(_spans, gold)):  # Given entities, of which two may be alike.
        return [i if entity.mentions else -1 for i, entity in enumerate(gold)]
    by_spans = {_spans(entity): i for i, entity in reversed(list(enumerate(gold))) if entity.mentions}
    return [by_spans.get(_spans(entity), -1) for entity in predicted]


def _spans(entity: EntityRecord) -> frozenset[tuple[int, int]]:
    return frozenset((m.start, m.end) for m in entity.mentions if m.named)


def _sentences(words: Words, entity: EntityRecord) -> set[int]:
    return words.sentences_in([(start, start + 1) for start, _ in _spans(entity)]) if len(words) else set()


def _distance(head: set[int], tail: set[int]) -> int | None:
    return min((abs(a - b) for a, b in product(head, tail)), default=None)


def _names(text: str, annotation: Annotation, fact: Fact) -> Iterator[tuple[str, str, str]]:
    head, tail = (
        {m.spelling or text[m.start : m.end] for m in annotation.entities[index].mentions if m.named}
        for index in (fact.head, fact.tail)
    )
    return product(head, [fact.label], tail)
