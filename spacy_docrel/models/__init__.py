"""One file an architecture, and the network and thinc wrapper that they share. Importing this registers them."""

from . import encoders, eog, gain, hybrid, losses
from .schema import Schema
from .wrapper import RelationModel

__all__ = ["RelationModel", "Schema", "encoders", "eog", "gain", "hybrid", "losses"]
