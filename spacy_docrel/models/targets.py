"""Gold annotation as the arrays that the losses read."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count, pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..annotations import Annotation, read_annotation
from ..annotations.projection import project_facts
from ..graph import Window, cut_windows
from ..graph.candidates import candidate_pairs
from ..graph.rewriting import Reading
from ..layers.tagger import Tagged
from ..text import Ints, Words
from .blueprint import Blueprint
from .losses import RelationLoss
from .mentions import locate_entities
from .schema import Schema

LESSON_WORDS = 1024
"""A longer text is learned in parts, so that the network's activations do not grow with its length."""

_window_numbers = count()


@dataclass(frozen=True)
class WindowTargets:
    window: Window
    pairs: Ints
    """(pair, 2): the heads and tails to train on."""
    labels: NDArray[np.float32]
    """(pair, label)"""
    evidence: NDArray[np.bool_]
    """(pair, sentence); a row is all false where the evidence is not labelled."""
    identities: Ints
    """(entity,): equal for the same entity, within this window or, if the loss asks for it, in any document."""
    complete: bool
    weight: float
    """Of each pair."""

    def for_reading(self, reading: Reading) -> Self:
        rows = reading.rows
        return replace(
            self, window=reading.window, pairs=self.pairs[rows], labels=self.labels[rows], evidence=self.evidence[rows]
        )


@dataclass(frozen=True)
class Lesson:
    """One text to encode, and what to learn from it."""

    words: Words
    mentions: list[Tagged] | None
    """None if the tagger is not to learn from this text."""
    windows: list[WindowTargets]
    names: list[Ints] = field(default_factory=list)
    """Each entity's mentions, if coreference is to be learned from this text."""

    def parts(self) -> Iterator["Lesson"]:
        """Each begins a sentence, unless that is very long. It has the windows that start in it, to their end."""
        starts = [targets.window.words.start for targets in self.windows]
        wanted, bounds = np.arange(0, len(self.words), LESSON_WORDS), self.words.sentence_bounds
        before = bounds[np.searchsorted(bounds, wanted, side="right") - 1]
        cuts = np.where(wanted - before < LESSON_WORDS // 2, before, wanted)
        for first, stop in pairwise([*cuts.tolist(), len(self.words)]):
            windows = self.windows[bisect_left(starts, first) : bisect_left(starts, stop)]
            part = self._part(first, max([stop, *(targets.window.words.stop for targets in windows)]), windows)
            if part.windows or part.names or part.mentions is not None:
                yield part

    def _part(self, first: int, stop: int, windows: list[WindowTargets]) -> "Lesson":
        mentions = self.mentions and [
            Tagged(max(m.first, first) - first, min(m.stop, stop) - first, m.type)
            for m in self.mentions
            if first < m.stop and m.first < stop
        ]
        names = (own[(first <= own[:, 0]) & (own[:, 1] <= stop)] - np.array([first, first, 0]) for own in self.names)
        moved = [replace(targets, window=targets.window.moved(-first)) for targets in windows]
        return Lesson(self.words.part(first, stop), mentions, moved, [own for own in names if len(own)])


def prepare_lessons(words: Words, gold: Annotation, schema: Schema, blueprint: Blueprint, key: str) -> Iterator[Lesson]:
    """The tagger learns the gold mentions. Pairs are of the entities assigned to the Doc, or else the gold ones."""
    names = [own for own in locate_entities(words, gold.entities, schema) if len(own)]
    mentions = [Tagged(*row) for own in names for row in own.tolist()] if blueprint.tagger else None
    if (given := read_annotation(words.doc, key)) and given.assigned:
        gold = project_facts(gold, given.entities)
    windows = [] if gold.facts is None else cut_windows(words, gold.entities, schema.type_id, blueprint.window)
    facts = list(_facts(words, gold, schema))
    targets = [t for window in windows if len((t := _targets(window, facts, gold, schema, blueprint.loss)).pairs)]
    if blueprint.rewriter:
        for target in targets:
            for reading in blueprint.rewriter(words, gold.entities, target.window, target.pairs):
                yield Lesson(reading.words, None, [target.for_reading(reading)])
        targets = []
    yield from Lesson(words, mentions, targets, names if blueprint.coreference else []).parts()


Indexed = tuple[int, int, int, float, set[int]]
"""A fact's head, tail, label, score and sentences."""


def _facts(words: Words, gold: Annotation, schema: Schema) -> Iterator[Indexed]:
    for fact in gold.facts or ():
        rest = schema.label_id(fact.label), fact.score, words.sentences_in(fact.evidence)
        yield fact.head, fact.tail, *rest
        if fact.label in schema.scheme.undirected:
            yield fact.tail, fact.head, *rest


def _targets(
    window: Window, facts: list[Indexed], gold: Annotation, schema: Schema, loss: RelationLoss
) -> WindowTargets:
    local = {index: i for i, index in enumerate(window.entities.tolist())}
    known = candidate_pairs(window, gold, schema.scheme)
    labels = np.zeros((*known.shape, len(schema.labels)), dtype=np.float32)
    evidence = np.zeros((*known.shape, len(window.sentences)), dtype=bool)
    stated_elsewhere = np.zeros_like(known)
    for head, tail, label, score, sentences in facts:
        if head in local and tail in local:
            pair = local[head], local[tail]
            cited = np.array([sentence in sentences for sentence in window.sentences.tolist()])
            if sentences and not cited.any():
                stated_elsewhere[pair] = True
            else:
                labels[*pair, label] = max(score, labels[*pair, label])
                evidence[pair] |= cited

    related = labels.max(-1) > 0
    known &= related | ~stated_elsewhere
    known[known] = loss.sample(related[known])
    across, number = loss.scope == "batch", next(_window_numbers)
    identities = np.array([hash(gold.entities[index].identity if across else (number, index)) for index in local])
    pairs = np.argwhere(known)
    weight = loss.weight(len(pairs) or 1)
    return WindowTargets(window, pairs, labels[known], evidence[known], identities, gold.complete, weight)
