"""Flat rows, for pandas and for spreadsheets."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ..annotations import DEFAULT_KEY
from ..files.writing import drafted
from .documents import Documents, read_documents
from .knowledge import KnowledgeGraph

FACT = ("head", "label", "tail", "kb_id", "score", "evidence", "head_label", "tail_label", "head_kb_id", "tail_kb_id")
COLUMNS = ("doc_id", *FACT, "doc_index", "head_index", "tail_index")
MERGED_COLUMNS = ("doc_id", *FACT, "support", "head_id", "tail_id")

# An apostrophe gains another, so that dropping one from every cell gives the text back.
NEEDS_APOSTROPHE = re.compile(r"['\t\r\n\0]|\s*[-=+@－＝＋＠]")


def to_records(docs: Documents | KnowledgeGraph, *, key: str = DEFAULT_KEY) -> list[dict[str, Any]]:
    """A flat dict for each relation of each document, or for each fact of a KnowledgeGraph."""
    columns, rows = _table(docs, key)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def write_csv(docs: Documents | KnowledgeGraph, path: str | Path, *, key: str = DEFAULT_KEY) -> int:
    """Write `to_records` for a spreadsheet, and return how many there are.

    Text that a spreadsheet would run as a formula gains a leading apostrophe.
    """
    columns, rows = _table(docs, key)
    with drafted(Path(path)) as draft:
        # Without a byte-order mark, Excel misreads accents.
        return write_rows(draft, columns, (list(map(_inert, row)) for row in rows), encoding="utf-8-sig")


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]], *, encoding: str) -> int:
    written = 0
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerow(header)
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        for row in rows:
            writer.writerow(row)
            written += 1
    return written


def _inert(value: Any) -> Any:
    if isinstance(value, int | float):
        return value
    return f"'{value}" if NEEDS_APOSTROPHE.match(str(value)) else value


def _table(docs: Documents | KnowledgeGraph, key: str) -> tuple[Sequence[str], Iterator[Sequence[Any]]]:
    return (MERGED_COLUMNS, _merged_rows(docs)) if isinstance(docs, KnowledgeGraph) else (COLUMNS, _rows(docs, key))


def _rows(docs: Documents, key: str) -> Iterator[Sequence[Any]]:
    for number, result in enumerate(read_documents(docs, key)):
        for fact in result["relations"]:
            indices = fact["head_index"], fact["tail_index"]
            head, tail = (result["entities"][index] for index in indices)
            evidence = " ".join(quote["text"] for quote in fact["evidence"])
            stated = head["text"], fact["label"], tail["text"], fact["kb_id"], fact["score"], evidence
            yield result["id"], *stated, head["label"], tail["label"], head["kb_id"], tail["kb_id"], number, *indices


def _merged_rows(graph: KnowledgeGraph) -> Iterator[Sequence[Any]]:
    for head, label, tail, kb_id, score, support, (best, *_) in graph:
        stated = head.text, label, tail.text, kb_id, score, best.text
        yield best.id, *stated, head.label, tail.label, head.kb_id, tail.kb_id, support, head.id, tail.id
