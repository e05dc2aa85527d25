"""Plain documents to extract from. A record that cannot be read is yielded as its error, so the others are not lost."""

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from .errors import located, require

COLLECTIONS = (".jsonl", ".parquet")
SUFFIXES = (".txt", *COLLECTIONS)
STANDARD_INPUT = Path("-")


class Text(NamedTuple):
    id: Any
    text: str


Item = Text | ValueError | OSError


def read_texts(path: Path, *, jsonl: bool = False) -> Iterator[Item]:
    """A .jsonl or .parquet file has a document a row. Anything else is one document, unless `jsonl` is set."""
    try:
        with located(path), sys.stdin.buffer if path == STANDARD_INPUT else path.open("rb") as file:
            if path.suffix.lower() == ".parquet":
                table = require("pyarrow.parquet", extra="parquet").ParquetFile(file)
                columns = [name for name in table.schema_arrow.names if name in ("id", "text")]
                rows = (row for batch in table.iter_batches(1024, columns=columns) for row in batch.to_pylist())
                yield from _read_records(rows, path, "row")
            elif jsonl or path.suffix.lower() == ".jsonl":
                yield from _read_records(file, path, "line")
            else:
                yield Text(str(path), file.read().decode("utf-8-sig").replace("\r\n", "\n"))
    except (ValueError, OSError) as error:
        yield error


def _read_records(rows: Iterable[bytes | dict[str, Any]], path: Path, unit: str) -> Iterator[Item]:
    for number, row in enumerate(rows, start=1):
        try:
            with located(f"{path}, {unit} {number}"):
                if isinstance(row, bytes) and not row.decode("utf-8-sig").strip():
                    continue
                record = json.loads(row) if isinstance(row, bytes) else row
                if not isinstance(record, dict) or not isinstance(record["text"], str):
                    raise ValueError('a record is an object whose "text" is a string.')
                text = Text(_plain_id(record.get("id"), f"{path}:{number}"), record["text"])
                json.dumps(text, ensure_ascii=False).encode()  # Fails on what could not be written back.
            yield text
        except ValueError as error:
            yield error


def _plain_id(value: Any, default: str) -> Any:
    """Parquet has types, such as bytes and timestamps, that JSON lacks."""
    if value is None or isinstance(value, bytes):
        return default if value is None else value.hex()
    return value if isinstance(value, str | int | float | list | dict) else str(value)
