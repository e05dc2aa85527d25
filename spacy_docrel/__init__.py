"""Document-level relation extraction for spaCy.

spaCy imports this package through its entry point, which registers the components and all that a config can name.
"""

from . import models, scoring, training
from .annotations import DEFAULT_KEY, Entity, EntityTuple, Relation, Relations, register_extensions
from .export import KnowledgeGraph, to_dgl, to_networkx, to_rdf, to_records
from .pipeline import RelationExtractor, TupleExtractor
from .viz import render

__version__ = "0.1.2"
__all__ = [
    "Entity",
    "EntityTuple",
    "KnowledgeGraph",
    "Relation",
    "RelationExtractor",
    "Relations",
    "TupleExtractor",
    "models",
    "render",
    "scoring",
    "to_dgl",
    "to_networkx",
    "to_rdf",
    "to_records",
    "training",
]

register_extensions(DEFAULT_KEY)
