"""The thinc model of `doc_relations`."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from spacy.tokens import Doc
from torch import Tensor

from ..annotations import Annotation, EntityRecord
from ..entities.linkage import Linkage
from ..entities.phrases import Phrases
from ..graph import DocumentGraph, Window, pad_windows
from ..graph.rewriting import Reading
from ..layers.tagger import Tagged
from ..text import Ints, Words
from .blueprint import Blueprint
from .network import RelationNetwork
from .predictor import WindowScores
from .relation_shim import RelationShim
from .scheduling import group_by_size
from .targets import Lesson, prepare_lessons
from .thinc_model import NetworkModel

Result = TypeVar("Result")

TAGGER_WEIGHT, COREFERENCE_WEIGHT = 0.5, 0.1
GPU_WORDS, GPU_PAIRS = 16_000, 128_000
CPU_WORDS, CPU_PAIRS = 320, 1_500
"""In training, texts this small share a pass, since each pass must write out a gradient for every weight."""


class Question(NamedTuple):
    """Some pairs of a window, with the document that they are from."""

    words: Words
    entities: Sequence[EntityRecord]
    states: Callable[[], Tensor]
    """Gives the encoder's output for the whole document, which not every architecture needs."""
    window: Window
    pairs: Ints


class RelationModel(NetworkModel[RelationShim, RelationNetwork]):
    """Runs a `RelationNetwork` in stages: `encode`, `tag`, `link` and `score` to predict, and `learn` to train."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__("doc_relations", RelationShim(blueprint))

    def map_batches(self, work: Callable[[list[Words]], list[Result]], texts: Sequence[Words]) -> list[Result]:
        """Apply `work` to batches that suit the device, and return its results in the texts' order."""
        groups = self._groups([len(words) for words in texts], GPU_WORDS)
        return _ungroup(groups, self._map(lambda group: work([texts[i] for i in group]), groups))

    def encode(self, texts: Sequence[Words]) -> list[Tensor]:
        return self.shim.predictor.encode(texts)

    def tag(self, states: Sequence[Tensor]) -> list[list[Tagged]]:
        return self.shim.predictor.tag(states)

    @torch.no_grad()
    def link(self, states: Tensor, phrases: Phrases) -> list[Ints]:
        """The indices of the mentions that learned coreference joins."""
        assert self.network.coreference is not None
        return Linkage().cluster_mentions(phrases, self.network.coreference(states, phrases).sigmoid().cpu().numpy())

    def score(self, questions: Sequence[Question], floor: float) -> list[WindowScores]:
        """For each question, the pairs that have a margin of at least `floor`."""
        if self.shim.blueprint.rewriter:
            return [self._score_rewritten(question, floor) for question in questions]
        predictor, states = self.shim.predictor, [question.states() for question in questions]

        def score(group: list[int]) -> list[WindowScores]:
            windows, pairs = [questions[i].window for i in group], [questions[i].pairs for i in group]
            return predictor.score([states[i] for i in group], windows, pairs, floor)

        groups = self._groups([question.window.cost for question in questions], GPU_PAIRS)
        return _ungroup(groups, self._map(score, groups))

    def readings(self, question: Question) -> list[Reading]:
        """The texts that the encoder reads for a question. There are none if it reads the document as it is."""
        rewrite = self.shim.blueprint.rewriter
        return list(rewrite(question.words, question.entities, question.window, question.pairs)) if rewrite else []

    def _score_rewritten(self, question: Question, floor: float) -> WindowScores:
        readings = self.readings(question)

        def score(group: list[int]) -> list[WindowScores]:
            texts, windows, rows = zip(*(readings[i] for i in group), strict=True)
            return self.shim.predictor.score(self.encode(texts), windows, [question.pairs[own] for own in rows], floor)

        groups = self._groups([len(reading.words) for reading in readings], GPU_WORDS)
        _, *columns = zip(*_ungroup(groups, self._map(score, groups)), strict=True)
        return WindowScores(question.window, *map(np.concatenate, columns))

    def survey(self, docs: Sequence[Doc], golds: Sequence[Annotation], key: str) -> None:
        def graphs() -> Iterator[DocumentGraph]:  # Lazily, since few architectures look.
            for lesson in self._lessons(list(map(Words.from_doc, docs)), golds, key):
                for targets in lesson.windows:
                    yield DocumentGraph(*pad_windows([targets.window], self.shim.device))

        self.network.scorer.survey(graphs())

    def learn(self, docs: Sequence[Doc], golds: Sequence[Annotation], key: str) -> float:
        with self.learning(docs) as texts:
            return self._learn(self._lessons(texts, golds, key))

    def _learn(self, lessons: list[Lesson]) -> float:
        network, step = self.network, self.shim.optimiser.steps
        pair_count = sum(len(targets.pairs) * targets.weight for lesson in lessons for targets in lesson.windows)
        word_count = sum(len(lesson.words) for lesson in lessons if lesson.mentions is not None)

        named_count = sum(bool(lesson.names) for lesson in lessons)
        # A penalty compares pairs, so those that may share an entity must pass through the network at once.
        apart = self.shim.blueprint.pair_rewriter is not None
        together = network.loss.scope == "batch" or (network.loss.scope == "window" and apart)

        def groups(sizes: list[int], gpu_budget: int, cpu_budget: int) -> list[list[int]]:
            return group_by_size(sizes, math.inf) if together else self._groups(sizes, gpu_budget, cpu_budget)

        def backward(group: list[int]) -> float:
            batch = [lessons[i] for i in group]
            encoded = list(zip(self.shim.encode_to_learn([lesson.words for lesson in batch]), batch, strict=True))
            windows = [(states, targets) for states, lesson in encoded for targets in lesson.windows]
            losses = [
                network.pair_loss([windows[i][0] for i in part], [windows[i][1] for i in part], step) / pair_count
                for part in groups([targets.window.cost for _, targets in windows], GPU_PAIRS, CPU_PAIRS)
            ]
            losses += [
                TAGGER_WEIGHT / word_count * network.tagger.loss(states, lesson.mentions)
                for states, lesson in encoded
                if network.tagger is not None and lesson.mentions is not None
            ]
            losses += [
                COREFERENCE_WEIGHT / named_count * network.coreference.loss(states, lesson.words, lesson.names)
                for states, lesson in encoded
                if network.coreference is not None and lesson.names
            ]
            loss = torch.stack(losses).sum()
            loss.backward()
            return loss.item()

        batches = groups([len(lesson.words) for lesson in lessons], GPU_WORDS, CPU_WORDS)
        # Threads share one random generator, so a recomputed chunk would not get its dropout again.
        return sum(map(backward, batches) if network.scorer.recomputes else self._map(backward, batches))

    def _lessons(self, texts: Sequence[Words], golds: Sequence[Annotation], key: str) -> list[Lesson]:
        schema, blueprint = self.network.schema, self.shim.blueprint
        documents = [(words, gold) for words, gold in zip(texts, golds, strict=True) if len(words)]
        return [lesson for document in documents for lesson in prepare_lessons(*document, schema, blueprint, key)]

    def _groups(self, sizes: Sequence[int], gpu_budget: int, cpu_budget: int = 0) -> list[list[int]]:
        """In prediction a CPU pads nothing, so that a Doc's result cannot depend on its batch."""
        return group_by_size(sizes, cpu_budget if self.on_cpu else gpu_budget)


def _ungroup(groups: list[list[int]], results: list[list[Result]]) -> list[Result]:
    by_index = {
        i: item for group, items in zip(groups, results, strict=True) for i, item in zip(group, items, strict=True)
    }
    return [by_index[i] for i in range(len(by_index))]
