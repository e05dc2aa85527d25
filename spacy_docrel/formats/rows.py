"""Files with a record a row: Parquet, or else JSON lines."""

from codecs import BOM_UTF8
from collections.abc import Container, Iterator
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ..files.errors import located, require
from ..files.reading import LARGEST_RECORD, check_size


class Row(NamedTuple):
    number: int
    place: str
    content: bytes | dict[str, Any]
    """A line that is not yet parsed, or a row of Parquet."""


def read_rows(file: BinaryIO, path: Path, columns: Container[str]) -> Iterator[Row]:
    """Blank lines are passed over. Of a Parquet file, only `columns` are read."""
    return _parquet_rows(file, path, columns) if path.suffix.lower() == ".parquet" else _lines(file, path)


def _parquet_rows(file: BinaryIO, path: Path, columns: Container[str]) -> Iterator[Row]:
    parquet = require("pyarrow.parquet", extra="parquet")
    with located(path):
        try:
            table = parquet.ParquetFile(file)
            batches = table.iter_batches(1024, columns=[name for name in table.schema_arrow.names if name in columns])
            rows = (row for batch in batches for row in batch.to_pylist())
            yield from (Row(number, f"{path}, row {number}", row) for number, row in enumerate(rows, start=1))
        except OSError as error:
            if error.errno:  # The file system's. Arrow raises one without a number for a damaged file.
                raise
            raise ValueError(f"this Parquet file is damaged ({str(error).strip()}).") from error


def _lines(file: BinaryIO, path: Path) -> Iterator[Row]:
    for number in count(1):
        with located(f"{path}, line {number} and all after it"):
            line = file.readline(LARGEST_RECORD + 1)
            check_size(len(line), LARGEST_RECORD)
        if not line:
            return
        if content := line.removeprefix(BOM_UTF8).strip():
            yield Row(number, f"{path}, line {number}", content)
