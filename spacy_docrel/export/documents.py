"""Everything that can be exported, as one stream of results."""

from collections.abc import Iterable, Iterator
from hashlib import blake2b
from pathlib import Path
from typing import TypeAlias

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..annotations import Annotation, read_annotation
from ..files.errors import located
from ..formats.docbin import read_docbin
from ..formats.results import Result, check_result, find_results, read_results, to_result
from ..formats.texts import Text

Documents: TypeAlias = Doc | tuple[Doc, str | int] | Result | str | Path | Iterable["Documents"]
"""A Doc, a Doc with its id, one of `extract`'s results, a file or a folder of those, or any number of these."""


def read_documents(docs: Documents, key: str) -> Iterator[Result]:
    match docs:
        case Doc():
            yield _from_doc(docs, None, key)
        case tuple([Doc() as doc, str() | int() as doc_id]):
            yield _from_doc(doc, doc_id, key)
        case dict():
            with located(f"Document {docs.get('id', '')!r}"):
                result = check_result(docs)
            yield result
        case str() | Path():
            for file in find_results(Path(docs)):
                yield from _read_file(file, key)
        case Iterable():
            for item in docs:
                yield from read_documents(item, key)
        case _:
            raise TypeError(f"Expected Docs, results of `spacy-docrel extract` or paths, but got {docs!r}.")


def require_annotation(doc: Doc, key: str, *, facts: bool) -> Annotation:
    annotation = read_annotation(doc, key)
    if annotation is None or (facts and annotation.facts is None):
        raise ValueError(
            f"doc._.{key}_{'relations' if facts else 'entities'} is unset on the Doc {doc[:10].text!r}. "
            "Run the doc_relations component first, or give the `key` that it was run with."
        )
    return annotation


def digest(content: object) -> str:
    return blake2b(ascii(content).encode(), digest_size=8).hexdigest()


def _read_file(file: Path, key: str) -> Iterator[Result]:
    if file.suffix != ".spacy":
        yield from read_results(file)
        return
    for number, doc in enumerate(read_docbin(file, Vocab()), start=1):
        with located(f"{file}, document {number}"):
            result = _from_doc(doc, None, key)
        yield result


def _from_doc(doc: Doc, doc_id: str | int | None, key: str) -> Result:
    annotation, text = require_annotation(doc, key, facts=True), doc.text
    return to_result(Text(annotation.id or digest(text) if doc_id is None else doc_id, text), annotation)
