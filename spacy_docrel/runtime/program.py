import threading
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from .quantisation import INTEGERS, SCALES, runtime_tensors

_opening = threading.Lock()


def compile_method(module: nn.Module, method: str, inputs: Sequence[Tensor]) -> dict[str, Any]:
    """A method of tensors as JSON data for `Program`. It holds no weights, so training does not outdate it."""
    from .export import export  # The exporter takes seconds to import, and saved programs do not need it.

    graph, weights = export(module, method, inputs)
    return {"graph": b64encode(graph).decode(), "weights": weights}


class Program:
    """A compiled method with the weights of a state dict. It runs on as many threads as torch would."""

    def __init__(self, compiled: Mapping[str, Any], state: Mapping[str, Tensor]) -> None:
        self._compiled = compiled
        self._state = state
        self._sessions: dict[int, Any] = {}

    def __call__(self, *inputs: Tensor) -> Any:
        threads = torch.get_num_threads()
        with _opening:
            if threads not in self._sessions:
                self._sessions[threads] = self._open(threads)
        feed = {str(position): tensor.contiguous().numpy() for position, tensor in enumerate(inputs)}
        outputs = tuple(map(torch.from_numpy, self._sessions[threads].run(None, feed)))
        return outputs if len(outputs) > 1 else outputs[0]

    def _open(self, threads: int) -> Any:
        import onnxruntime

        names, state = self._compiled["weights"], dict(self._state)
        for layer in (name.removesuffix(INTEGERS) for name in names if name.endswith(INTEGERS)):
            quantised = runtime_tensors(state[layer + "weight"])
            state |= {layer + part: quantised[part] for part in (INTEGERS, SCALES)}
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(state[name].contiguous().numpy()) for name in names]
        options = onnxruntime.SessionOptions()
        options.add_external_initializers(names, values)
        options.intra_op_num_threads = threads
        options.enable_mem_pattern = False  # It would keep a plan for every shape that it has met.
        options.log_severity_level = 3
        # Each program has its own threads, which must not spin while another program or Python needs the cores.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        return onnxruntime.InferenceSession(
            b64decode(self._compiled["graph"]),
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # The fused kernel is five times slower than its parts.
        )
