"""The values in a JSON record, as people and tools write them."""

import re
from typing import Any

from ..files.reading import Record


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
