from collections import Counter
from typing import TYPE_CHECKING

from ..annotations import DEFAULT_KEY
from ..files.errors import require
from .documents import Documents
from .knowledge import KnowledgeGraph, merge

if TYPE_CHECKING:
    from networkx import MultiDiGraph


def to_networkx(docs: Documents | KnowledgeGraph, *, key: str = DEFAULT_KEY) -> "MultiDiGraph":
    """The merged graph. A node is an entity's name, or its id if others have that name. An edge's key is its label."""
    network = require("networkx", extra="networkx").MultiDiGraph()
    graph = merge(docs, key)
    taken = Counter(name for entity in graph.entities for name in {entity.text, entity.id})
    nodes = {entity.id: entity.text if taken[entity.text] == 1 else entity.id for entity in graph.entities}
    network.add_nodes_from((nodes[entity.id], entity._asdict()) for entity in graph.entities)
    for head, label, tail, kb_id, score, support, (best, *_) in graph:
        # Strings and numbers only, which is all that GraphML and GEXF can hold.
        data = {"label": label, "kb_id": kb_id, "score": score, "support": support}
        network.add_edge(nodes[head.id], nodes[tail.id], label, **data, doc_id=best.id, evidence=best.text)
    return network
