"""A file's lines or JSON records, each with its place for messages."""

import gzip
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from .errors import located

Record = dict[str, Any]

LARGEST_FILE, LARGEST_RECORD = 10**9, 10**8
"""In bytes: of an annotated file, which is read whole, and of one document among texts or results."""


def read_whole(file: BinaryIO | gzip.GzipFile, limit: int) -> bytes:
    """In blocks, since asking for `limit` bytes at once would reserve that much memory."""
    content = io.BytesIO()
    while block := file.read(2**20):
        content.write(block)
        check_size(content.tell(), limit)
    return content.getvalue()


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise ValueError(f"this is over the limit of {limit // 10**6:,} MB. Split it.")


def read_text(path: Path) -> str:
    """A file's text, gzipped or not, with its line ends as they are."""
    with located(path), gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        return read_whole(file, LARGEST_FILE).decode("utf-8-sig")


def number_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank."""
    lines = enumerate(io.StringIO(read_text(path), newline=None), start=1)
    return ((number, line.rstrip("\n")) for number, line in lines if line.strip())


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    return ((f"{path}, line {number}", line) for number, line in number_lines(path))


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
