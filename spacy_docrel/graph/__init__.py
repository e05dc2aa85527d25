"""Windows over a document, and the batched graph that every architecture reads."""

from .batch import DocumentGraph, Pairs, pad_windows
from .windows import Window, WindowLimits, cut_windows

__all__ = ["DocumentGraph", "Pairs", "Window", "WindowLimits", "cut_windows", "pad_windows"]
