"""The thinc model that the component holds."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import torch
from spacy.tokens import Doc
from thinc.api import Model, xp2torch
from torch import Tensor

from ..annotations import Annotation, EntityRecord
from ..graph import Window, cut_windows
from ..layers.tagger import Tagged, decode_mentions
from ..text import Words
from .blueprint import Blueprint
from .network import RelationNetwork, WindowScores
from .scheduling import group_by_size, side_by_side
from .shim import NetworkShim
from .targets import Lesson

Result = TypeVar("Result")

TAGGER_WEIGHT = 0.5
GPU_WORDS, GPU_PAIRS = 16_000, 32_000


class RelationModel(Model[Sequence[Doc], list[Words]]):
    """Runs a `RelationNetwork` in stages: `encode`, `tag` and `score` to predict, and `learn` to train.

    Called as a thinc layer it gives each Doc's `Words`, with the vectors of the encoder's own thinc layer
    if that has one. Being a child of this model, such a layer is initialised, trained and saved by spaCy.
    """

    def __init__(self, blueprint: Blueprint) -> None:
        layers, shims = blueprint.encoder.layers(), [NetworkShim(blueprint)]
        super().__init__("doc_relations", _read, init=_initialize, layers=layers, shims=list(shims))

    @property
    def shim(self) -> NetworkShim:
        [shim] = self.shims
        assert isinstance(shim, NetworkShim)
        return shim

    @property
    def network(self) -> RelationNetwork:
        if self.shim.network is None:
            raise ValueError(
                "This model has no weights, since the bundled ones fit only the default model. "
                "Train it with `spacy train`, or call nlp.initialize() with examples."
            )
        return self.shim.network

    def map_batches(self, work: Callable[[list[Words]], list[Result]], texts: Sequence[Words]) -> list[Result]:
        """Apply `work` to batches that suit the device, and return its results in the texts' order."""
        groups = self._groups([len(words) for words in texts], GPU_WORDS)
        results = side_by_side(lambda group: work([texts[i] for i in group]), groups, self.shim.device)
        return _ungroup(groups, results)

    @torch.no_grad()
    def encode(self, texts: Sequence[Words]) -> list[Tensor]:
        spoken = [words for words in texts if len(words)]
        states = iter(self.network.encoder(spoken) if spoken else [])
        return [next(states) if len(words) else torch.empty(0) for words in texts]

    @torch.no_grad()
    def tag(self, states: Tensor) -> list[Tagged]:
        if self.network.tagger is None:
            raise ValueError(
                "This model has no mention tagger, so it needs entities on the Doc. Put an entity recogniser "
                "before it, assign doc._.doc_entities, or train it with `tagger = true`."
            )
        return decode_mentions(*(x.float().cpu().numpy() for x in self.network.tagger(states))) if len(states) else []

    def windows(self, words: Words, entities: Sequence[EntityRecord]) -> list[Window]:
        return cut_windows(words, entities, self.network.schema.type_id, self.shim.blueprint.window)

    @torch.no_grad()
    def score(self, states: Sequence[Tensor], windows: Sequence[Window], floor: float) -> list[WindowScores]:
        """Score the windows, and keep the pairs that have a margin of at least `floor`."""
        groups = self._groups([len(window.entities) ** 2 for window in windows], GPU_PAIRS)
        batches = (self.network.score([states[i] for i in g], [windows[i] for i in g]) for g in groups)
        return _ungroup(groups, [[scores.above(floor) for scores in batch] for batch in batches])

    def learn(self, docs: Sequence[Doc], golds: Sequence[Annotation]) -> float:
        """Add one batch's gradients to the weights', and return its loss."""
        network = self.network
        texts, backprop = self.begin_update(docs)
        lessons = [
            Lesson.prepare(words, gold, network.schema, self.shim.blueprint)
            for words, gold in zip(texts, golds, strict=True)
            if len(words)
        ]
        pair_count = sum(len(targets.pairs) for lesson in lessons for targets in lesson.windows)
        word_count = sum(len(lesson.words) for lesson in lessons)

        def backward(group: list[int]) -> float:
            batch = [lessons[i] for i in group]
            encoded = list(zip(network.encoder([lesson.words for lesson in batch]), batch, strict=True))
            windows = [(states, targets) for states, lesson in encoded for targets in lesson.windows]
            losses = [
                network.pair_loss([windows[i][0] for i in part], [windows[i][1] for i in part]) / pair_count
                for part in self._groups([len(targets.window.entities) ** 2 for _, targets in windows], GPU_PAIRS)
            ]
            if network.tagger is not None:
                weight = TAGGER_WEIGHT / word_count
                losses += [weight * network.tagger.loss(states, lesson.mentions) for states, lesson in encoded]
            if not losses:
                return 0.0
            loss = torch.stack(losses).sum()
            loss.backward()
            return loss.item()

        network.train()
        try:
            groups = self._groups([len(lesson.words) for lesson in lessons], GPU_WORDS)
            loss = sum(side_by_side(backward, groups, self.shim.device))
        finally:
            network.eval()
        backprop(texts)
        return loss

    def _groups(self, sizes: Sequence[int], gpu_budget: int) -> list[list[int]]:
        """On a CPU padding only costs, and without it a Doc's result cannot depend on its batch."""
        return group_by_size(sizes, 0 if self.shim.device.type == "cpu" else gpu_budget)


def _ungroup(groups: list[list[int]], results: list[list[Result]]) -> list[Result]:
    by_index = {
        i: item for group, items in zip(groups, results, strict=True) for i, item in zip(group, items, strict=True)
    }
    return [by_index[i] for i in range(len(by_index))]


def _initialize(model: RelationModel, X: Sequence[Doc] | None = None, Y: Any = None) -> None:
    for layer in model.layers:
        layer.initialize(X=X)


def _read(model: RelationModel, docs: Sequence[Doc], is_train: bool) -> tuple[list[Words], Callable[[Any], Any]]:
    texts = [Words.from_doc(doc) for doc in docs]
    if not model.layers:
        return texts, lambda _: []
    arrays, backprop_layer = model.layers[0](docs, is_train)
    vectors = [xp2torch(array, device=model.shim.device).requires_grad_(is_train) for array in arrays]

    def backprop(_: Any) -> Any:
        gradients = (torch.zeros_like(tensor) if tensor.grad is None else tensor.grad for tensor in vectors)
        return backprop_layer([model.ops.xp.asarray(gradient.cpu().numpy()) for gradient in gradients])

    return [replace(words, vectors=tensor) for words, tensor in zip(texts, vectors, strict=True)], backprop
