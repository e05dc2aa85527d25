"""Document-level relation extraction for spaCy.

spaCy imports this package through its entry point, which registers the component and all that a config can name.
"""

from . import models, scoring, training
from .annotations import DEFAULT_KEY, Entity, Relation, Relations, register_extensions
from .pipeline import RelationExtractor

__version__ = "0.1.0"
__all__ = ["Entity", "Relation", "RelationExtractor", "Relations", "models", "scoring", "training"]

register_extensions(DEFAULT_KEY)
