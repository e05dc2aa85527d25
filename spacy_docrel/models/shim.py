"""The network's place in a thinc model: its device, its bytes and its optimiser."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import torch
from thinc.api import Optimizer, Shim
from thinc.util import get_torch_default_device
from torch import nn

from .blueprint import Blueprint
from .network import RelationNetwork
from .weights import pack, unpack

AVERAGE_DECAY = 0.999


class NetworkShim(Shim):
    """Unlike thinc's PyTorchShim, this steps with torch's fused AdamW.

    That is four times as fast, needs no CuPy on a GPU, clips the global norm, and gives the encoder its own rate.
    The settings still come from the thinc optimiser, at every step.
    """

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(None)
        self.blueprint = blueprint
        self.device = get_torch_default_device()

    @property
    def network(self) -> RelationNetwork | None:
        return self._model

    @network.setter
    def network(self, network: RelationNetwork) -> None:
        self._model, self._optimizer = network.to(self.device), None

    @property
    def adam(self) -> torch.optim.AdamW:
        if self._optimizer is None:
            scales = dict.fromkeys(self._trained(), 1.0)
            scales |= {p: self._model.encoder.rate_scale for p in self._model.encoder.parameters() if p.requires_grad}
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
            yield
        finally:
            for name, data in backup.items():
                parameters[name].data = data

    def move_to(self, device: torch.device) -> None:
        self.device = device
        if self._model is not None:
            self.network = self._model

    def to_device(self, device_type: str, device_id: int) -> None:
        self.move_to(torch.device("cuda", device_id) if device_type == "gpu" else torch.device("cpu"))

    def to_bytes(self) -> bytes:
        return b"" if self._model is None else pack(self._model)

    def from_bytes(self, data: bytes) -> Self:
        if data:
            self.network = unpack(data, self.blueprint)
        return self

    def _trained(self) -> list[nn.Parameter]:
        return [parameter for parameter in self._model.parameters() if parameter.requires_grad]
