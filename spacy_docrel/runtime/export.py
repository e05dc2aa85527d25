"""From a torch module to an ONNX graph that names its weights but does not hold them."""

import copy
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from onnx_ir import ExternalTensor, to_proto
from onnx_ir.passes.common import ClearMetadataAndDocStringPass, RemoveUnusedNodesPass
from torch import Tensor, nn

from .quantisation import INTEGERS, SCALES, runtime_tensors

SMALLEST_QUANTISED = 128 * 128


class QuantisedLinear(nn.Module):
    """Stands in for a linear layer during export."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.in_features, self.out_features, self.bias = layer.in_features, layer.out_features, layer.bias
        for name, tensor in runtime_tensors(layer.weight.detach()).items():
            self.register_buffer(name, tensor)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            (inputs, self.get_buffer(INTEGERS), self.get_buffer(SCALES), None, self.bias),
            dtype=inputs.dtype,
            shape=(*inputs.shape[:-1], self.out_features),
            version=1,
        )


class Method(nn.Module):
    """Makes one of a module's methods the thing to export."""

    def __init__(self, module: nn.Module, name: str) -> None:
        super().__init__()
        for child_name, child in module.named_children():  # So that the weights keep their names.
            self.add_module(child_name, child)
        self.method = getattr(module, name)

    def forward(self, inputs: tuple[Tensor, ...]) -> Any:
        return self.method(*inputs)


def export(module: nn.Module, method: str, inputs: Sequence[Tensor]) -> tuple[bytes, list[str]]:
    """The graph, whose inputs are named "0", "1" and so on, and the names of the weights that it awaits.

    An input's axis is fixed if it has size 1 in the example, or if a weight's shape fixes it.
    """
    module = copy.deepcopy(module).cpu()
    for name, layer in list(module.named_modules()):
        if isinstance(layer, nn.Linear) and layer.weight.numel() >= SMALLEST_QUANTISED:
            module.set_submodule(name, QuantisedLinear(layer))
    axes = tuple({axis: torch.export.Dim.AUTO for axis, size in enumerate(x.shape) if size > 1} for x in inputs)
    names = list(map(str, range(len(inputs))))
    with _quietly(), torch.no_grad():
        exported = torch.export.export(Method(module, method).eval(), (tuple(inputs),), dynamic_shapes=(axes,))
        # Optimising now would fold today's weights into the graph. ONNX Runtime does it for each session.
        program = torch.onnx.export(exported, input_names=names, opset_version=23, optimize=False, verbose=False)
    assert program is not None
    model = program.model
    RemoveUnusedNodesPass()(model)
    ClearMetadataAndDocStringPass()(model)  # Those hold this machine's file paths.
    weights = sorted(module.state_dict().keys() & model.graph.initializers.keys())
    for name in weights:
        value = model.graph.initializers[name]
        assert value.dtype is not None and value.shape is not None
        value.const_value = ExternalTensor("weights", None, None, value.dtype, shape=value.shape, name=name)
        value.metadata_props.clear()
    return to_proto(model).SerializeToString(), weights


@contextmanager
def _quietly() -> Iterator[None]:
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)
