"""Many documents' results in columns. Millions of facts would not fit in memory as objects."""

import sys
from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, count, groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..annotations.names import known_id
from ..formats.results import Result
from .documents import digest
from .identity import shared_name

Ints = NDArray[np.integer]


class Node(NamedTuple):
    """An entity of any number of documents."""

    id: str
    text: str
    """Its commonest spelling."""
    label: str
    kb_id: str


class Evidence(NamedTuple):
    text: str
    start: int
    end: int


class Source(NamedTuple):
    """One document's statement of a fact."""

    id: str
    score: float
    evidence: tuple[Evidence, ...]

    @property
    def text(self) -> str:
        return " ".join(quote.text for quote in self.evidence)


class Statements:
    """Every relation of every document, a row each. Once read, nodes, labels and documents are in sorted order."""

    def __init__(self, results: Iterable[Result]) -> None:
        self._ids: list[str] = []
        self._digests: list[str] = []
        self._spellings: dict[tuple[str, str, str], int] = {}
        self._candidates: list[Node] = []
        """One for each spelling, or for each use of a name that holds in its document alone."""
        self._uses = array("I")
        self._labels: dict[tuple[str, str], int] = defaultdict(count().__next__)
        self._heads, self._label_codes, self._tails, self._results = (array("I") for _ in range(4))
        self._scores = array("d")
        self._quotes: list[str] = []
        self._offsets, self._cited, self._cited_bounds = array("I"), array("I"), array("Q", [0])
        for result in results:
            self._add(result)

        self.nodes, node_of = _join(self._candidates, self._uses)
        self.kb_ids = dict(sorted(self._labels.keys()))
        """Each label's id. Sorting puts an empty one first, so that any other replaces it."""
        self.labels = list(self.kb_ids)
        label_of = np.array([self.labels.index(label) for label, _ in self._labels], dtype=np.int32)
        document_of = np.unique(self._digests, return_inverse=True)[1].astype(np.int32)
        self.head, self.label, self.tail = node_of[self._heads], label_of[self._label_codes], node_of[self._tails]
        self.document, self.score = document_of[self._results], np.asarray(self._scores)
        del self._spellings, self._candidates, self._digests, self._heads, self._label_codes, self._tails

    def source(self, row: int) -> Source:
        cited = self._cited[self._cited_bounds[row] : self._cited_bounds[row + 1]]
        evidence = [Evidence(self._quotes[i], self._offsets[2 * i], self._offsets[2 * i + 1]) for i in cited]
        return Source(self._ids[self._results[row]], self._scores[row], tuple(evidence))

    def _add(self, result: Result) -> None:
        spellings = [(e["text"], sys.intern(e["label"]), e["kb_id"]) for e in result["entities"]]
        number = len(self._ids)
        self._ids.append(str(result["id"]))
        self._digests.append(digest((self._ids[number], spellings)))  # Two files may well use the same ids.
        entities = [self._candidate(spelling, index) for index, spelling in enumerate(spellings)]
        relations = result["relations"]
        self._heads.fromlist([entities[r["head_index"]] for r in relations])
        self._label_codes.fromlist([self._labels[r["label"], r["kb_id"]] for r in relations])
        self._tails.fromlist([entities[r["tail_index"]] for r in relations])
        self._scores.fromlist([r["score"] for r in relations])
        self._results.fromlist([number] * len(relations))
        self._add_evidence([r["evidence"] for r in relations])

    def _add_evidence(self, evidence: list[list[dict[str, Any]]]) -> None:
        """Each sentence is kept once, however many of the document's facts cite it."""
        quotes: dict[tuple[str, int, int], int] = defaultdict(count(len(self._quotes)).__next__)
        self._cited.fromlist([quotes[q["text"], q["start"], q["end"]] for cited in evidence for q in cited])
        self._cited_bounds.extend(accumulate(map(len, evidence), initial=self._cited_bounds.pop()))
        self._quotes += [text for text, _, _ in quotes]
        self._offsets.fromlist([offset for _, start, end in quotes for offset in (start, end)])

    def _candidate(self, spelling: tuple[str, str, str], index: int) -> int:
        candidate = self._spellings.get(spelling)
        if candidate is None:
            text, label, kb_id = spelling
            name, kb_id = shared_name(text, label), known_id(kb_id)
            candidate = len(self._candidates)
            if name or kb_id:
                self._spellings[spelling] = candidate
            else:
                name = f"doc:{self._digests[-1]}:{index}"
            self._candidates.append(Node(name, text, label, kb_id))
            self._uses.append(0)
        self._uses[candidate] += 1
        return candidate


def _join(candidates: list[Node], uses: "array[int]") -> tuple[list[Node], Ints]:
    """The nodes by id, and each candidate's place among them. Only when all are read can order not matter."""
    linked: dict[str, str] = {}
    """The kb_id that goes with a name. Empty if there are several, since a name alone then tells nothing."""
    for name, _, _, kb_id in candidates:
        if kb_id and linked.setdefault(name, kb_id) != kb_id:
            linked[name] = ""
    for i, (name, text, label, kb_id) in enumerate(candidates):
        if kb_id := kb_id or linked.get(name, ""):
            candidates[i] = Node(f"kb:{kb_id}", text, label, kb_id)
    nodes: list[Node] = []
    node_of = np.empty(len(candidates), dtype=np.int32)
    ids = [candidate.id for candidate in candidates]
    for _, group in groupby(sorted(range(len(ids)), key=ids.__getitem__), key=ids.__getitem__):
        votes: dict[Node, int] = {}
        for i in group:
            node_of[i] = len(nodes)
            votes[candidates[i]] = votes.get(candidates[i], 0) + uses[i]
        nodes.append(
            max(votes, key=lambda node: (votes[node], len(node.text), node)) if len(votes) > 1 else candidates[i]
        )
    return nodes, node_of
