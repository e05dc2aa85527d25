"""The network's place in a thinc model: its device, its bytes and its optimiser."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any, Generic, Self, TypeVar

import torch
from thinc.api import Optimizer, Shim
from thinc.util import get_torch_default_device
from torch import Tensor

from ..layers.encoders.transformer import encode_words
from ..runtime import Program, compile_method
from ..text import Words
from .base import Network
from .blueprint import NetworkBlueprint
from .encoders import Transformer
from .optimiser import NetworkOptimiser
from .predictor import PROGRAM_VERSION, Encode
from .schema import Schema
from .weights import Weights

OwnBlueprint = TypeVar("OwnBlueprint", bound=NetworkBlueprint)
OwnNetwork = TypeVar("OwnNetwork", bound=Network)
OwnPredictor = TypeVar("OwnPredictor")

_building = threading.RLock()


class NetworkShim(Shim, Generic[OwnBlueprint, OwnNetwork, OwnPredictor]):
    """Holds stored weights or a torch network, and makes from them whatever is asked for, once."""

    def __init__(self, blueprint: OwnBlueprint) -> None:
        super().__init__(None)
        self.blueprint = blueprint
        self.device = get_torch_default_device()
        self.float32 = False
        self._loaded: Weights | None = None
        """Stands for the network until something needs that. Compiled programs do not."""
        self._programs: dict[str, Any] = {}
        self._predictor: OwnPredictor | None = None

    def programs_key(self) -> str:
        """All that the compiled programs depend on, besides the encoder and the weights' shapes."""
        return str(PROGRAM_VERSION)

    def example_inputs(self) -> dict[str, list[Tensor]]:
        """The network's methods that are compiled, each with inputs to trace it on."""
        return {"read_pieces": [torch.zeros(1, 11, dtype=torch.long) for _ in range(2)]}

    def make_predictor(self, encode: Encode, *, compiled: bool) -> OwnPredictor:
        raise NotImplementedError

    @property
    def schema(self) -> Schema | None:
        """None while there are no weights."""
        source = self._model or self._loaded
        return None if source is None else source.schema

    @property
    def network(self) -> OwnNetwork:
        with _building:
            if self._model is None:
                if self._loaded is None:
                    raise ValueError(
                        "This model has no weights, since the bundled ones fit only the default doc_relations. "
                        "Train it with `spacy train`, or call nlp.initialize() with examples."
                    )
                self._model, self._loaded = self._loaded.build(self.blueprint).to(self.device), None
        return self._model

    @network.setter
    def network(self, network: OwnNetwork) -> None:
        self._model, self._programs = network.to(self.device), {}
        self._loaded = self._optimizer = self._predictor = None

    @property
    def weights(self) -> Weights:
        """With their programs, if the encoder is a transformer and prediction is not held to float32."""
        with _building:
            if self._compiled_encoder:
                key = self.programs_key() + " frozen" * self._compiled_encoder.frozen
                if self._programs.get("key") != key:
                    stages = {name: compile_method(self.network, name, x) for name, x in self.example_inputs().items()}
                    self._programs = {"key": key, "stages": stages}
            return self._loaded or Weights.from_network(self.network, self._programs)

    @property
    def predictor(self) -> OwnPredictor:
        with _building:
            if self._predictor is None:
                if self._compiled_encoder and self.device.type == "cpu" and not self._caching:
                    weights = self.weights
                    read = Program(weights.programs["stages"]["read_pieces"], weights.tensors)
                    encode = partial(encode_words, self._compiled_encoder.cutter(weights.assets), read, self.device)
                    self._predictor = self.make_predictor(encode, compiled=True)
                else:
                    self._predictor = self.make_predictor(self._encode, compiled=False)
            return self._predictor

    def encode_to_learn(self, texts: Sequence[Words]) -> list[Tensor]:
        """A transformer that is being trained runs in bfloat16, on the CPUs that have instructions for it."""
        encoder = self._compiled_encoder
        native = self.device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
        with torch.autocast("cpu", enabled=native and encoder is not None and not encoder.frozen):
            return self.network.encoder(texts)

    def _encode(self, texts: Sequence[Words]) -> list[Tensor]:
        with torch.autocast("cuda") if self.device.type == "cuda" and not self.float32 else nullcontext():
            return self.network.encoder(texts)

    @property
    def _compiled_encoder(self) -> Transformer | None:
        encoder = self.blueprint.encoder
        return encoder if isinstance(encoder, Transformer) and not self.float32 else None

    @property
    def _caching(self) -> bool:
        """Whether the network is being trained on cached states, which its evaluation should read too."""
        return self._model is not None and getattr(self._model.encoder, "cache", None) is not None

    @property
    def optimiser(self) -> NetworkOptimiser:
        if self._optimizer is None:
            self._optimizer = NetworkOptimiser(self.network, self.id)
        return self._optimizer

    def finish_update(self, optimizer: Optimizer) -> None:
        if self._model is not None:
            self.optimiser.step(optimizer)
            self._predictor = None

    @contextmanager
    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        if self._model is None or not params:
            yield
            return
        try:
            with self.optimiser.using(params):
                self._predictor = None
                yield
        finally:
            self._predictor = None

    def move_to(self, device: torch.device) -> None:
        self.device, self._optimizer, self._predictor = device, None, None
        if self._model is not None:
            self._model.to(device)

    def to_device(self, device_type: str, device_id: int) -> None:
        self.move_to(torch.device("cuda", device_id) if device_type == "gpu" else torch.device("cpu"))

    def to_bytes(self) -> bytes:
        return b"" if self.schema is None else self.weights.to_bytes()

    def from_bytes(self, data: bytes) -> Self:
        if data:
            self.load(Weights.from_bytes(data))
        return self

    def load(self, weights: Weights) -> None:
        self._loaded, self._programs = weights, weights.programs
        self._model = self._optimizer = self._predictor = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_predictor": None}  # ONNX Runtime's sessions cannot be pickled.
