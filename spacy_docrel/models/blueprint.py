"""What a config says about a network. The network is built later, once its labels or its weights are known."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from thinc.api import Model

from ..graph import WindowLimits
from ..layers.encoders import Encoder
from ..layers.losses import RelationLoss


class EncoderBlueprint:
    name: str = ""
    """The pretrained model, if there is one."""

    def build(self, assets: dict[str, Any] | None) -> Encoder:
        """A new encoder; or, given the assets of a saved one, an encoder that awaits its weights."""
        raise NotImplementedError

    def layers(self) -> list[Model]:
        """The thinc layer that supplies token vectors, if there is one."""
        return []


@dataclass(frozen=True)
class Blueprint:
    encoder: EncoderBlueprint
    scorer: partial[Any]
    """A `PairScorer` class with its settings, awaiting an `Encoder` and a `Schema`."""
    loss: RelationLoss
    tagger: bool
    window: WindowLimits
