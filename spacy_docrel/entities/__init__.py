"""From a Doc's mentions, coreference chains and aliases to its entities."""

from .grouping import group_mentions
from .mentions import find_mentions

__all__ = ["find_mentions", "group_mentions"]
