"""The network's place in a thinc model: its device, its bytes and its optimiser."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import torch
from thinc.api import Optimizer, Shim
from thinc.util import get_torch_default_device
from torch import nn

from .blueprint import Blueprint
from .encoders import Transformer
from .network import RelationNetwork
from .predictor import Predictor, compile_programs, programs_key
from .schema import Schema
from .weights import Weights

AVERAGE_DECAY = 0.999

_building = threading.RLock()


class NetworkShim(Shim):
    """Unlike thinc's PyTorchShim, this steps with torch's fused AdamW.

    That is four times as fast, needs no CuPy on a GPU, clips the global norm, and gives the encoder its own rate.
    The settings still come from the thinc optimiser, at every step.
    """

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(None)
        self.blueprint = blueprint
        self.device = get_torch_default_device()
        self.float32 = False
        self._loaded: Weights | None = None
        """Stands for the network until something needs that. Compiled programs do not."""
        self._programs: dict[str, Any] = {}
        self._predictor: Predictor | None = None

    @property
    def schema(self) -> Schema | None:
        """None while there are no weights."""
        source = self._model or self._loaded
        return None if source is None else source.schema

    @property
    def network(self) -> RelationNetwork:
        with _building:
            if self._model is None:
                if self._loaded is None:
                    raise ValueError(
                        "This model has no weights, since the bundled ones fit only the default model. "
                        "Train it with `spacy train`, or call nlp.initialize() with examples."
                    )
                self._model, self._loaded = self._loaded.build(self.blueprint).to(self.device), None
        return self._model

    @network.setter
    def network(self, network: RelationNetwork) -> None:
        self._model, self._programs = network.to(self.device), {}
        self._loaded = self._optimizer = self._predictor = None

    @property
    def weights(self) -> Weights:
        """With their programs, if the encoder is a transformer and prediction is not held to float32."""
        with _building:
            if self._compiled_encoder and self._programs.get("key") != programs_key(self.blueprint):
                self._programs = compile_programs(self.network, self.blueprint)
            return self._loaded or Weights.from_network(self.network, self._programs)

    @property
    def predictor(self) -> Predictor:
        with _building:
            if self._predictor is None:
                if self._compiled_encoder and self.device.type == "cpu":
                    self._predictor = Predictor.from_programs(
                        self.weights, self._compiled_encoder, lambda: self.network
                    )
                else:
                    half = self.device.type == "cuda" and not self.float32
                    self._predictor = Predictor.from_network(self.network, half=half)
            return self._predictor

    @property
    def _compiled_encoder(self) -> Transformer | None:
        encoder = self.blueprint.encoder
        return encoder if isinstance(encoder, Transformer) and not self.float32 else None

    @property
    def adam(self) -> torch.optim.AdamW:
        if self._optimizer is None:
            scales = dict.fromkeys(self._trained(), 1.0)
            encoder = self.network.encoder
            scales |= {p: encoder.rate_scale for p in encoder.parameters() if p.requires_grad}
            groups = [
                {"params": [p for p in scales if scales[p] == scale], "scale": scale}
                for scale in sorted(set(scales.values()))
            ]
            self._optimizer = torch.optim.AdamW(groups, fused=True)
        return self._optimizer

    def finish_update(self, optimizer: Optimizer) -> None:
        if self._model is None or all(parameter.grad is None for parameter in self._trained()):
            return
        if optimizer.grad_clip:
            nn.utils.clip_grad_norm_(self._trained(), optimizer.grad_clip, foreach=True)
        if optimizer.L2 and not optimizer.L2_is_weight_decay:
            for parameter in self._trained():
                if parameter.grad is not None:
                    parameter.grad.add_(parameter.detach(), alpha=optimizer.L2)
        for group in self.adam.param_groups:
            group.update(
                lr=optimizer.learn_rate * group["scale"],
                betas=(optimizer.b1, optimizer.b2),
                eps=optimizer.eps,
                weight_decay=optimizer.L2 if optimizer.L2_is_weight_decay else 0.0,
            )
        self.adam.step()
        self.adam.zero_grad()
        self._predictor = None
        if optimizer.averages is not None:
            self._update_averages(optimizer.averages)

    @torch.no_grad()
    def _update_averages(self, averages: dict[Any, Any]) -> None:
        for name, parameter in self._model.named_parameters():
            if state := self.adam.state.get(parameter):
                step = float(state["step"])
                if (self.id, name) not in averages:
                    averages[self.id, name] = parameter.detach().clone()
                averages[self.id, name].lerp_(parameter, 1 - min(AVERAGE_DECAY, (1 + step) / (10 + step)))

    @contextmanager
    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        parameters = {} if self._model is None else dict(self._model.named_parameters())
        backup = {name: parameter.data for name, parameter in parameters.items() if (self.id, name) in params}
        try:
            for name in backup:
                parameters[name].data = params[self.id, name]
            self._predictor = None if backup else self._predictor
            yield
        finally:
            self._predictor = None if backup else self._predictor
            for name, data in backup.items():
                parameters[name].data = data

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
            self._loaded = Weights.from_bytes(data)
            self._programs = self._loaded.programs
            self._model = self._optimizer = self._predictor = None
        return self

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_predictor": None}  # ONNX Runtime's sessions cannot be pickled.

    def _trained(self) -> list[nn.Parameter]:
        return [parameter for parameter in self.network.parameters() if parameter.requires_grad]
