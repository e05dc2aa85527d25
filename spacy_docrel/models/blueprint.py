"""What a config says about a network. The network is built later, once its labels or its weights are known."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, cast

from thinc.api import Model

from ..graph import WindowLimits
from ..graph.rewriting import Rewriter, mark_entities
from ..layers.encoders import Encoder
from .losses import RelationLoss
from .scorer import PairScorer

Tagging = bool | Literal["crf"]
"""Whether a model learns to find mentions. True means word by word."""


class EncoderBlueprint:
    name: str = ""
    """The pretrained model, if there is one."""
    markers: bool = False
    """Whether it reads each window anew, with a marker on either side of every mention."""

    def build(self, assets: dict[str, Any] | None) -> Encoder:
        """A new encoder; or, given the assets of a saved one, an encoder that awaits its weights."""
        raise NotImplementedError

    def layers(self) -> list[Model]:
        """The thinc layer that supplies token vectors, if there is one."""
        return []


@dataclass(frozen=True)
class NetworkBlueprint:
    encoder: EncoderBlueprint


@dataclass(frozen=True)
class Blueprint(NetworkBlueprint):
    scorer: partial[Any]
    """A `PairScorer` class with its settings, awaiting an `Encoder` and a `Schema`."""
    loss: RelationLoss
    tagger: Tagging
    window: WindowLimits
    pair_rewriter: Rewriter | None = None
    """For an architecture whose encoder reads the text anew for each pair."""
    coreference: bool = False
    """Whether it learns which names mean one entity."""

    def __post_init__(self) -> None:
        if self.pair_rewriter and (self.encoder.markers or self.encoder.layers()):
            raise ValueError(
                f"{self.architecture.__name__} marks each pair in the text before it is encoded, so it takes "
                "neither `markers` nor the vectors of a thinc layer."
            )

    @property
    def architecture(self) -> type[PairScorer]:
        return cast(type[PairScorer], self.scorer.func)

    @property
    def rewriter(self) -> Rewriter | None:
        return mark_entities if self.encoder.markers else self.pair_rewriter
