"""A file's lines or JSON records, each with its place for messages."""

import gzip
import io
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .errors import located

Record = dict[str, Any]

LARGEST_FILE, LARGEST_RECORD = 10**9, 10**8
"""In bytes: of an annotated file, which is read whole, and of one document among texts or results."""


def within(limit: int, read: Callable[[int], bytes]) -> bytes:
    """What `read` gives, which is asked for no more than it takes to see that the limit is passed."""
    content = read(limit + 1)
    if len(content) > limit:
        raise ValueError(f"this is over the limit of {limit // 10**6:,} MB. Split it.")
    return content


def read_text(path: Path) -> str:
    """A file's text, gzipped or not, with its line ends as they are."""
    with located(path), gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        return within(LARGEST_FILE, file.read).decode("utf-8-sig")


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """The lines that are not blank."""
    for number, line in enumerate(io.StringIO(read_text(path), newline=None), start=1):
        if line.strip():
            yield f"{path}, line {number}", line.rstrip("\n")


def read_array(path: Path, noun: str, kind: type = dict) -> Iterator[tuple[str, Any]]:
    text = read_text(path)
    with located(path):
        records = json.loads(text)
        if not isinstance(records, list) or not all(isinstance(record, kind) for record in records):
            raise ValueError(f"this format is one JSON array of {'objects' if kind is dict else 'arrays'}.")
    return ((f"{path}, {noun} {number}", record) for number, record in enumerate(records, start=1))


def read_objects(path: Path) -> Iterator[tuple[str, Record]]:
    """The records of a JSON Lines file."""
    for place, line in read_lines(path):
        with located(place):
            try:
                record = json.loads(line)
            except json.JSONDecodeError as error:
                raise ValueError(f"{error.msg} at column {error.colno}. Write one JSON object a line.") from error
            if not isinstance(record, dict):
                raise ValueError("write one JSON object a line, with no list around them.")
        yield place, record


def integer(value: Any) -> int:
    """3, 3.0 and "3" are all 3."""
    if isinstance(value, bool) or not re.fullmatch(r"\s*-?\d+(\.0*)?\s*", str(value)):
        raise ValueError(f"expected a whole number, but found {value!r:.60}.")
    return int(str(value).partition(".")[0])


def string(value: Any) -> str:
    """A label or an id, which may be written as a number. Null is empty."""
    if isinstance(value, bool | list | dict):
        raise ValueError(f"expected a string, but found {value!r:.60}.")
    return "" if value is None else str(value).strip().encode().decode()  # Fails on what could not be written.


def items(record: Record, key: str, kind: type = dict) -> list[Any]:
    """The list under a key, which may be missing or null."""
    values = [] if record.get(key) is None else record[key]
    if not isinstance(values, list) or not all(isinstance(value, kind) for value in values):
        of = {"dict": " of objects", "str": " of strings", "list": " of lists"}.get(kind.__name__, "")
        raise ValueError(f'"{key}" must be a list{of}, but is {values!r:.60}.')
    return values
