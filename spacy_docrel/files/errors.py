import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from gzip import BadGzipFile
from importlib import import_module
from types import ModuleType

MALFORMED = (ValueError, TypeError, AttributeError, OverflowError, RecursionError, EOFError, BadGzipFile, zlib.error)


@contextmanager
def located(place: object) -> Iterator[None]:
    """Turn whatever a malformed record raises into a ValueError that says where the record is."""
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{place}: the key {error} is missing.") from error
    except UnicodeError as error:
        raise ValueError(f"{place}: this is not UTF-8 text ({error}). Save it as UTF-8.") from error
    except MALFORMED as error:
        raise ValueError(f"{place}: {error}") from error


def require(module: str, *, extra: str, only: str = "") -> ModuleType:
    """Import an optional dependency. only: where it can be had, if not everywhere."""
    try:
        return import_module(module)
    except ImportError as error:
        needed = f"{module}, which is only for {only}" if only else module
        raise ImportError(f'This needs {needed}. In a clone of spacy_docrel, run: pip install ".[{extra}]"') from error
