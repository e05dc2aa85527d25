"""Plain documents to extract from. A record that cannot be read is yielded as its error, so the others are not lost."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ..files.errors import located
from ..files.reading import LARGEST_RECORD, read_whole
from .rows import Row, read_rows

COLLECTIONS = (".jsonl", ".parquet")
SUFFIXES = (".txt", *COLLECTIONS)
STANDARD_INPUT = Path("-")


class Text(NamedTuple):
    id: Any
    text: str


Item = Text | ValueError | OSError


def open_input(path: Path) -> BinaryIO:
    return sys.stdin.buffer if path == STANDARD_INPUT else path.open("rb", buffering=2**20)


def read_texts(path: Path, *, jsonl: bool = False) -> Iterator[Item]:
    """A .jsonl or .parquet file has a document a row. Anything else is one document, unless `jsonl` is set."""
    try:
        with open_input(path) as file:
            if jsonl or path.suffix.lower() in COLLECTIONS:
                yield from (_read_text(row, path) for row in read_rows(file, path, ("id", "text")))
            else:
                with located(path):
                    yield Text(_name(path), read_whole(file, LARGEST_RECORD).decode("utf-8-sig").replace("\r\n", "\n"))
    except (ValueError, OSError) as error:
        yield error


def _read_text(row: Row, path: Path) -> Item:
    try:
        with located(row.place):
            record = json.loads(row.content) if isinstance(row.content, bytes) else row.content
            if not isinstance(record, dict) or not isinstance(record["text"], str):
                raise ValueError('a record is an object whose "text" is a string.')
            text = Text(_plain_id(record.get("id"), f"{_name(path)}:{row.number}"), record["text"])
            json.dumps(text, ensure_ascii=False).encode()  # Fails on what could not be written back.
    except ValueError as error:
        return error
    return text


def _name(path: Path) -> str:
    """A file's name need not be UTF-8, but an id must."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _plain_id(value: Any, default: str) -> Any:
    """Parquet has types, such as bytes and timestamps, that JSON lacks."""
    if value is None or isinstance(value, bytes):
        return default if value is None else value.hex()
    return value if isinstance(value, str | int | float | list | dict) else str(value)
