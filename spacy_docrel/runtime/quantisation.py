import torch
from torch import Tensor

RUNTIME_LEVELS = 63
"""Seven bits, since without VNNI instructions a product of full bytes can overflow."""
INTEGERS, SCALES = "integers", "scales"
"""What stands for "weight" in the name of a quantised layer's two tensors."""


def quantise(matrix: Tensor, levels: int) -> tuple[Tensor, Tensor]:
    """Integers from -levels to levels, and the (row, 1) scales that turn them back into the matrix."""
    scales = matrix.abs().amax(1, keepdim=True).clamp(min=1e-12) / levels
    return (matrix / scales).round().to(torch.int8), scales


def runtime_tensors(weight: Tensor) -> dict[str, Tensor]:
    """A linear layer's weight as ONNX Runtime takes it."""
    integers, scales = quantise(weight, RUNTIME_LEVELS)
    return {INTEGERS: integers.T.contiguous(), SCALES: scales[:, 0]}
