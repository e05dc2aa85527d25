"""The spaCy component."""

from .component import RelationExtractor
from .factory import make_relation_extractor

__all__ = ["RelationExtractor", "make_relation_extractor"]
