"""Corpora in spaCy's binary format."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..files.errors import located
from ..files.finding import find_files
from ..files.reading import LARGEST_FILE, check_size, read_whole
from ..files.writing import write_atomically


def read_docbin(path: Path, vocab: Vocab) -> Iterator[Doc]:
    """The Docs of a .spacy file, or of all those in a folder."""
    for file in find_files(path, [".spacy"]):
        with located(file):
            if file.suffix != ".spacy":
                raise ValueError("this is not a .spacy file. Make one with `spacy-docrel convert`.")
            with file.open("rb") as stream:
                docs = DocBin().from_bytes(read_whole(stream, LARGEST_FILE))
        yield from docs.get_docs(vocab)


def encode_docbin(docs: Iterable[Doc]) -> bytes:
    content = DocBin(store_user_data=True, docs=docs).to_bytes()
    with located("The corpus could not be read back, so it is not written"):
        check_size(len(content), LARGEST_FILE)
    return content


def write_docbin(docs: Iterable[Doc], path: Path) -> None:
    write_atomically(path, encode_docbin(docs))
