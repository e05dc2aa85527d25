"""A Doc as the models read it: words and sentences."""

from .words import Ints, Words

__all__ = ["Ints", "Words"]
