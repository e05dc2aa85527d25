"""DocRED's metrics, and the thresholds that follow from them."""

from .metrics import score_relations
from .outcomes import SeenFacts, collect_seen_facts

__all__ = ["SeenFacts", "collect_seen_facts", "score_relations"]
