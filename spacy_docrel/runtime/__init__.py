"""Prediction on a CPU in 8-bit arithmetic, by ONNX Runtime. It knows torch modules, but no architecture."""

from .program import Program, compile_method

__all__ = ["Program", "compile_method"]
