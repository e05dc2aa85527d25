"""The merged graph as RDF. Users' text is always a plain literal, or percent-encoded in an IRI."""

import re
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from spacy.util import minibatch

from ..annotations import DEFAULT_KEY
from ..entities.kinds import kind_of
from ..files.errors import require
from ..files.writing import drafted
from .documents import Documents, digest
from .knowledge import Edge, KnowledgeGraph, merge
from .merging import Node

if TYPE_CHECKING:
    from rdflib import Graph, URIRef

BASE = "urn:spacy-docrel:"
TERMS = f"{BASE}terms/"
WD, WDT = "http://www.wikidata.org/entity/", "http://www.wikidata.org/prop/direct/"
IRI_PREFIX = re.compile(r"[a-z][a-z0-9+.-]*:[^\x00-\x20<>\"{}|^`\\]*(?<=[/#:])", re.IGNORECASE)
BATCH_SIZE = 1000


def to_rdf(docs: Documents | KnowledgeGraph, *, key: str = DEFAULT_KEY, base: str = BASE) -> "Graph":
    """An rdflib graph. `base` begins the IRIs of the entities and relations that have no Wikidata id."""
    builder = _Builder(base)
    graph = merge(docs, key)
    return builder.build(graph.entities, graph)


def write_rdf(docs: Documents | KnowledgeGraph, path: str | Path, *, key: str = DEFAULT_KEY, base: str = BASE) -> None:
    """Write Turtle or, under a name in .nt, N-Triples. Only those are written without holding all the triples."""
    path = Path(path)
    check_rdf_output(path, base)
    builder, graph = _Builder(base), merge(docs, key)
    with drafted(path) as draft, draft.open("wb") as file:
        if path.suffix == ".ttl":
            builder.build(graph.entities, graph).serialize(file, "turtle")
            return
        for nodes in minibatch(graph.entities, BATCH_SIZE):
            builder.build(nodes, ()).serialize(file, "nt", encoding="utf-8")
        for edges in minibatch(graph, BATCH_SIZE):
            builder.build((), edges).serialize(file, "nt", encoding="utf-8")


def check_rdf_output(path: Path, base: str) -> None:
    """Raise now what writing would raise after a long merge."""
    _Builder(base)
    if path.suffix not in (".ttl", ".nt"):
        raise ValueError(f"The name of an RDF file must end in .ttl (Turtle) or .nt (N-Triples), but is {path}.")


class _Builder:
    def __init__(self, base: str) -> None:
        if not IRI_PREFIX.fullmatch(base):
            raise ValueError(f"The base must be an IRI that ends in /, # or :, as https://example.org/, not {base!r}.")
        self.rdflib, self.base = require("rdflib", extra="rdf"), base

    def build(self, nodes: Iterable[Node], edges: Iterable[Edge]) -> "Graph":
        graph = self.rdflib.Graph()
        for prefix, namespace in {"wd": WD, "wdt": WDT, "docrel": TERMS}.items():
            graph.bind(prefix, namespace)
        for node in nodes:
            if not _is_value(node):
                self._describe(graph, node)
        for edge in edges:
            self._state(graph, edge)
        return graph

    def _describe(self, graph: "Graph", node: Node) -> None:
        rdflib, subject = self.rdflib, self._entity(node)
        graph.add((subject, rdflib.RDFS.label, rdflib.Literal(node.text)))
        if node.label:
            graph.add((subject, rdflib.RDF.type, self._iri("type", kind_of(node.label) or node.label)))
        if node.kb_id:
            graph.add((subject, rdflib.DCTERMS.identifier, rdflib.Literal(node.kb_id)))

    def _state(self, graph: "Graph", edge: Edge) -> None:
        """The triple itself, and an rdf:Statement that carries its support and its sources."""
        rdflib, rdf, literal = self.rdflib, self.rdflib.RDF, self.rdflib.Literal
        head = self._entity(edge.head)
        tail = literal(edge.tail.text) if _is_value(edge.tail) else self._entity(edge.tail)
        is_wikidata = re.fullmatch(r"P[0-9]+", edge.kb_id)
        predicate = rdflib.URIRef(WDT + edge.kb_id) if is_wikidata else self._iri("relation", edge.label)
        graph.add((head, predicate, tail))
        if _is_value(edge.head):  # A literal cannot be a subject.
            self._describe(graph, edge.head)
        statement = self._iri("fact", digest((edge.head.id, edge.label, edge.tail.id)))
        for term, value in (
            (rdf.type, rdf.Statement),
            (rdf.subject, head),
            (rdf.predicate, predicate),
            (rdf.object, tail),
            (rdflib.URIRef(f"{TERMS}score"), literal(Decimal(str(edge.score)))),  # Turtle's doubles are rounded.
            (rdflib.URIRef(f"{TERMS}support"), literal(edge.support)),
            *((rdflib.URIRef(f"{TERMS}source"), literal(source.id)) for source in edge.sources),
            *((rdflib.URIRef(f"{TERMS}evidence"), literal(e.text)) for s in edge.sources for e in s.evidence),
        ):
            graph.add((statement, term, value))

    def _entity(self, node: Node) -> "URIRef":
        is_wikidata = re.fullmatch(r"Q[0-9]+", node.kb_id)
        return self.rdflib.URIRef(WD + node.kb_id) if is_wikidata else self._iri("entity", node.id)

    def _iri(self, sort: str, name: str) -> "URIRef":
        return self.rdflib.URIRef(f"{self.base}{sort}/{quote(name, safe=':')}")


def _is_value(node: Node) -> bool:
    return kind_of(node.label) in ("TIME", "NUM") and not node.kb_id
