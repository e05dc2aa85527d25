import warnings
from collections.abc import Iterator
from copy import copy
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ..annotations import DEFAULT_KEY
from ..bundled import read_constraints
from ..constraints import Constraints, select
from ..formats.wikidata import LABELS
from .documents import Documents, read_documents
from .merging import Ints, Node, Source, Statements


class Edge(NamedTuple):
    """A fact, as any number of documents state it."""

    head: Node
    label: str
    tail: Node
    kb_id: str
    score: float
    """The best of its sources' scores."""
    support: int
    """How many documents state it."""
    sources: tuple[Source, ...]
    """Best first."""

    def __repr__(self) -> str:
        return f"Edge({self.head.text!r}, {self.label!r}, {self.tail.text!r}, support={self.support})"


class KnowledgeGraph:
    """The facts of many documents, merged. Iterating gives them in the order of head, label and tail.

    docs: Docs, (Doc, id) pairs, results of `extract`, or files and folders of those. They are read once, as a stream.
    key: the `key` setting of the component that annotated the Docs.
    """

    def __init__(self, docs: Documents, *, key: str = DEFAULT_KEY) -> None:
        self._statements = rows = Statements(read_documents(docs, key))
        self.entities: list[Node] = rows.nodes
        self._order = np.lexsort((rows.document, rows.tail, rows.head.astype(np.int64) * len(rows.labels) + rows.label))
        opens_fact = _changes(self._order, rows.head, rows.label, rows.tail)
        documents = np.flatnonzero(opens_fact | _changes(self._order, rows.document))
        firsts = np.flatnonzero(opens_fact[documents])
        scores = np.maximum.reduceat(rows.score[self._order], documents)  # A document counts once for a fact.
        self._bounds = np.append(documents[firsts], len(self._order))
        self._support = np.diff(firsts, append=len(documents))
        self._score, self._weight = np.maximum.reduceat(scores, firsts), np.add.reduceat(scores, firsts)
        self._kept: Ints = np.arange(len(firsts))

    def __len__(self) -> int:
        return len(self._kept)

    def __iter__(self) -> Iterator[Edge]:
        return map(self._edge, self._kept)

    def __repr__(self) -> str:
        return f"<KnowledgeGraph of {len(self.entities):,} entities and {len(self):,} facts>"

    def filter(self, *, min_score: float = 0.0, min_support: int = 1) -> Self:
        """The graph of the facts that meet both conditions, and of their entities."""
        kept = self._kept
        return self._keep(kept[(self._score[kept] >= min_score) & (self._support[kept] >= min_support)])

    def constrain(self, constraints: Constraints | str | Path = "bundled") -> Self:
        """The graph of the heaviest facts that can hold together, and of their entities.

        A fact weighs the sum of its documents' scores.
        constraints: rules, the path of their file, or "bundled" for the bundled model's.
        """
        rules, names = read_constraints(constraints), self._statements.labels
        if unknown := sorted(rules.labels - {*names, *LABELS.values()}):
            warnings.warn(f"No fact has the labels {unknown}, so their rules do nothing.", stacklevel=2)
        bound = self._kept[np.isin(self._triples(self._kept)[1], np.flatnonzero([n in rules.labels for n in names]))]
        heads, labels, tails = (column.tolist() for column in self._triples(bound))
        triples = list(zip(heads, map(names.__getitem__, labels), tails, strict=True))
        chosen = np.array(select(rules, triples, self._weight[bound].tolist()), dtype=bool)
        return self._keep(np.setdiff1d(self._kept, bound[~chosen], assume_unique=True))

    def _keep(self, facts: Ints) -> Self:
        graph = copy(self)
        heads, _, tails = self._triples(facts)
        graph._kept, graph.entities = facts, [self._statements.nodes[i] for i in np.union1d(heads, tails)]
        return graph

    def _triples(self, facts: Ints) -> tuple[Ints, Ints, Ints]:
        rows, first = self._statements, self._order[self._bounds[facts]]
        return rows.head[first], rows.label[first], rows.tail[first]

    def _edge(self, fact: int) -> Edge:
        rows, stated = self._statements, self._order[self._bounds[fact] : self._bounds[fact + 1]].tolist()
        sources = sorted(set(map(rows.source, stated)), key=lambda source: (-source.score, source))
        head, tail = rows.nodes[rows.head[stated[0]]], rows.nodes[rows.tail[stated[0]]]
        label = rows.labels[rows.label[stated[0]]]
        return Edge(head, label, tail, rows.kb_ids[label], sources[0].score, int(self._support[fact]), tuple(sources))


def merge(docs: Documents | KnowledgeGraph, key: str) -> KnowledgeGraph:
    return docs if isinstance(docs, KnowledgeGraph) else KnowledgeGraph(docs, key=key)


def _changes(order: Ints, *columns: Ints) -> np.ndarray:
    """Whether each row, in this order, differs from the one before."""
    return np.any([np.diff(column[order], prepend=-1) != 0 for column in columns], axis=0)
