"""Reading corpora into annotated Docs, and writing results."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from .docbin import read_docbin
from .docred import read_docred
from .markup import read_markup


class Format(NamedTuple):
    read: Callable[[Path, Language], Iterator[Doc]]
    suffixes: tuple[str, ...]


FORMATS = {
    "docred": Format(read_docred, (".json", ".gz")),
    "markup": Format(read_markup, (".txt",)),
    "spacy": Format(lambda path, nlp: read_docbin(path, nlp.vocab), (".spacy",)),
}

__all__ = ["FORMATS", "read_docbin", "read_docred", "read_markup"]
