"""Extraction from many documents: as a stream, or in shards on Ray."""

from .stream import extract_texts

__all__ = ["extract_texts"]
