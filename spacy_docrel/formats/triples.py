"""Bare triples from any file that has facts."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from spacy.vocab import Vocab

from ..annotations import EntityRecord, read_annotation
from ..files.errors import located
from ..files.reading import read_array, read_text
from .docbin import read_docbin
from .results import find_results, read_results
from .wikidata import label_and_id

SUFFIXES = (".spacy", ".jsonl", ".parquet", ".json", ".tsv", ".csv")


class Thing(NamedTuple):
    """An entity of one document."""

    place: object
    """Tells it from all others, in any document."""
    identity: str
    """Equal for what seems to be the same entity in another document."""
    type: str = ""


Statement = tuple[Thing, str, Thing]


def read_statements(path: Path) -> Iterator[Statement]:
    """From corpora, the results of `extract` or `predict`, or tables of subject, relation and object."""
    for file in find_results(path, SUFFIXES):
        if file.suffix not in SUFFIXES:
            raise ValueError(f"{file}: the name must end in {', '.join(SUFFIXES)}.")
        readers = {".spacy": _from_corpus, ".json": _from_predictions, ".tsv": _from_table, ".csv": _from_table}
        yield from readers.get(file.suffix, _from_results)(file)


def _from_corpus(file: Path) -> Iterator[Statement]:
    for number, annotation in enumerate(map(read_annotation, read_docbin(file, Vocab()))):
        if annotation is None or annotation.facts is None:
            raise ValueError(f"{file}, document {number + 1}: doc._.doc_relations is unset.")
        things = [Thing((file, number, i), e.identity, e.label) for i, e in enumerate(annotation.entities)]
        yield from ((things[fact.head], fact.label, things[fact.tail]) for fact in annotation.facts)


def _from_results(file: Path) -> Iterator[Statement]:
    for number, result in enumerate(read_results(file)):
        records = (EntityRecord(entity["text"], entity["label"], (), entity["kb_id"]) for entity in result["entities"])
        things = [Thing((file, number, i), e.identity, e.label) for i, e in enumerate(records)]
        yield from ((things[r["head_index"]], r["label"], things[r["tail_index"]]) for r in result["relations"])


def _from_predictions(file: Path) -> Iterator[Statement]:
    for place, record in read_array(file, "prediction"):
        with located(place):
            head, tail = (f"{record['title']}#{int(record[end])}" for end in ("h_idx", "t_idx"))
            label = label_and_id(str(record["r"]).strip())[0]
        yield Thing(head, head), label, Thing(tail, tail)


def _from_table(file: Path) -> Iterator[Statement]:
    lines = io.StringIO(read_text(file), newline="")
    with located(file):
        try:
            rows = list(csv.reader(lines, "excel-tab" if file.suffix == ".tsv" else "excel", strict=True))
        except csv.Error as error:
            raise ValueError(error) from error
    filled = [(number, row) for number, row in enumerate(rows, start=1) if "".join(row).strip()]
    for number, row in filled:
        cells = [cell.strip() for cell in row]
        if len(cells) < 3 or not all(cells[:3]) or any(cells[3:]):
            raise ValueError(f"{file}, row {number}: a triple is a subject, a relation and an object, but got {row}.")
        if number > filled[0][0] or cells[1].lower() not in ("relation", "predicate", "label"):  # A header.
            yield Thing(cells[0], cells[0]), label_and_id(cells[1])[0], Thing(cells[2], cells[2])
