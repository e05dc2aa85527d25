"""The two files that `neo4j-admin database import` reads. The text in them is exact, since a database runs none."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from ..annotations import DEFAULT_KEY
from ..entities.kinds import kind_of
from ..files.writing import drafted
from .documents import Documents
from .knowledge import KnowledgeGraph, merge
from .merging import Source
from .records import write_rows

NODE_HEADER = ("id:ID", "text", "label", "kb_id", ":LABEL")
RELATIONSHIP_HEADER = (":START_ID", ":TYPE", ":END_ID", "kb_id", "score:double", "support:int", "sources")


def write_neo4j(docs: Documents | KnowledgeGraph, folder: str | Path, *, key: str = DEFAULT_KEY) -> None:
    """Write the merged graph as nodes.csv and relationships.csv."""
    graph = merge(docs, key)
    nodes = ((*node, _node_labels(node.label)) for node in graph.entities)
    edges = ((e.head.id, e.label, e.tail.id, e.kb_id, e.score, e.support, _to_json(e.sources)) for e in graph)
    with drafted(Path(folder, "nodes.csv")) as first, drafted(Path(folder, "relationships.csv")) as second:
        write_rows(first, NODE_HEADER, nodes, encoding="utf-8")
        write_rows(second, RELATIONSHIP_HEADER, edges, encoding="utf-8")


def _node_labels(label: str) -> str:
    return ";".join(filter(None, ["Entity", kind_of(label) or re.sub(r"\W", "_", label)]))


def _to_json(sources: Iterable[Source]) -> str:
    """One string, because the importer splits an array at every delimiter in its text."""
    plain = [source._asdict() | {"evidence": [quote._asdict() for quote in source.evidence]} for source in sources]
    return json.dumps(plain, ensure_ascii=False)
