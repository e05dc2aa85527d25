"""The Coherent and Semantic losses: a task's loss, plus a penalty on predictions that break the constraints."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.util import registry
from torch import Tensor

from ..constraints import Constraints
from ..constraints.penalties import Forbidden, multi_label_penalty, softmax_penalty
from .losses import RelationLoss, SoftmaxLoss
from .schema import Schema

Method = Literal["coherent", "semantic"]


def _maker(method: Method) -> Callable[..., RelationLoss]:
    def make(
        loss: RelationLoss,
        constraints: Path,
        *,
        weight: float = 0.01,
        ramp_steps: int = 0,
        cardinality: Literal["published", "exclusion"] = "published",
        across_documents: bool = False,
    ) -> RelationLoss:
        return ConstrainedLoss(
            loss, Path(constraints), method, weight, ramp_steps, cardinality == "exclusion", across_documents
        )

    return make


registry.losses("spacy_docrel.CoherentLoss.v1")(_maker("coherent"))
registry.losses("spacy_docrel.SemanticLoss.v1")(_maker("semantic"))


@dataclass(frozen=True)
class ConstrainedLoss(RelationLoss):
    """The file is read when training starts, so a trained pipeline does not need it."""

    inner: RelationLoss
    path: Path
    method: Method
    peak: float
    ramp_steps: int
    """If above 0, the penalty's weight rises from 0 to `peak` and falls to 0 again over so many steps."""
    exclusion: bool
    across_documents: bool
    """Whether the whole batch is judged at once, with entities matched by their `kb_id` or else their name."""
    _forbidden: dict[tuple[Schema, torch.device], Forbidden] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        if self.inner.scope not in ("pair", self.scope):
            raise ValueError("Constraint losses that wrap one another need the same `across_documents`.")

    @property
    def task(self) -> RelationLoss:
        return self.inner.task

    @property
    def scope(self) -> Literal["window", "batch"]:
        return "batch" if self.across_documents else "window"

    def __call__(self, logits: Tensor, gold: Tensor) -> Tensor:
        return self.task(logits, gold)

    def margins(self, logits: Tensor) -> Tensor:
        return self.task.margins(logits)

    def sample(self, related: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return self.task.sample(related)

    def weight(self, pair_count: int) -> float:
        return self.task.weight(pair_count)

    def strength(self, step: int) -> float:
        return self.peak * max(0.0, 1 - abs(2 * step / self.ramp_steps - 1)) if self.ramp_steps else self.peak

    def penalty(self, logits: Tensor, entities: Tensor, schema: Schema, step: int) -> Tensor:
        key = schema, logits.device
        if key not in self._forbidden:
            self._forbidden[key] = Forbidden.build(Constraints.read(self.path, schema.label), schema.labels, key[1])
        inputs = entities[:, 0], entities[:, 1], self._forbidden[key]
        if isinstance(self.task, SoftmaxLoss):
            total = softmax_penalty(logits.softmax(-1), *inputs, method=self.method, exclusion=self.exclusion)
        else:
            total = multi_label_penalty(self.margins(logits).sigmoid(), *inputs)
        return self.strength(step) * total + self.inner.penalty(logits, entities, schema, step)
