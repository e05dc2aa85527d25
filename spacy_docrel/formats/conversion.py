"""Reading a whole corpus, splitting it and writing it."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from spacy.tokens import Doc

from ..annotations import Annotation, Scheme, read_annotation
from ..files.finding import visible_files
from ..files.writing import encode_json, write_together
from .docbin import encode_docbin
from .docred import to_docred
from .notes import ReadingNote, collect_notes, note
from .tokens import add_sentences


def read_selection(
    files: Sequence[Path], read: Callable[[Path], Iterable[Doc]], selection: slice
) -> tuple[list[Doc], list[ReadingNote]]:
    """Some of the files' Docs, each with sentences and entities, and the notes that came up in reading those."""
    docs: list[Doc] = []
    notes = []
    with collect_notes() as pending:
        for file in files:
            before = len(docs)
            for doc in read(file):
                if (annotation := read_annotation(doc)) is None:
                    raise ValueError(f"{file} holds a Doc with no doc._.doc_entities: {doc.text[:60]!r}.")
                if not doc.has_annotation("SENT_START"):
                    add_sentences(doc, [mention for entity in annotation.entities for mention in entity.mentions])
                if annotation.facts is None and annotation.tuples is None:
                    note("Kept", "documents that list no relations, whose facts count as unknown", file)
                docs.append(doc)
                notes.append(pending.copy())
                pending.clear()
            if len(docs) == before:
                note("Skipped", "files that give no document", file)
    return docs[selection], [item for group in [*notes[selection], pending] for item in group]


def note_other_files(source: Path, files: Sequence[Path]) -> None:
    """A file with the stem of one that was read, as brat's texts have, belongs to that one."""
    stems = {file.with_suffix("") for file in files}
    for file in visible_files(source):
        if file.with_suffix("") not in stems:
            note("Skipped", f"files whose name ends in {file.suffix!r}", file)


def split_off(docs: Sequence[Doc], share: float) -> tuple[list[Doc], list[Doc]]:
    """The rest, and about that share of the Docs. Their texts decide, so that copies of one stay together."""
    digests = [hashlib.sha256(doc.text.encode()).digest() for doc in docs]
    distinct = sorted(set(digests))
    if len(distinct) < 2:
        raise ValueError("Splitting off a development set takes at least two different texts.")
    chosen = set(distinct[: min(max(round(share * len(distinct)), 1), len(distinct) - 1)])
    pairs = list(zip(docs, digests, strict=True))
    return [doc for doc, digest in pairs if digest not in chosen], [doc for doc, digest in pairs if digest in chosen]


def annotations_of(docs: Iterable[Doc]) -> Iterator[Annotation]:
    return (read_annotation(doc) or Annotation() for doc in docs)


def write_corpora(corpora: Mapping[Path, Sequence[Doc]]) -> None:
    """A name in .json gives DocRED's layout, and any other a DocBin."""
    contents = {}
    for path, docs in corpora.items():
        if path.suffix != ".json":
            contents[path] = encode_docbin(docs)
            continue
        contents[path] = encode_json(list(map(to_docred, docs, annotations_of(docs))))
        for doc, a in zip(docs, annotations_of(docs), strict=True):
            extras = {
                "labelled pairs": a.labelled_pairs is not None,
                "labelling rules": a.scheme != Scheme() or not a.complete,
                "knowledge-base ids": any(entity.kb_id for entity in a.entities),
                "sections": a.sections,
                "tuples": a.tuples,
                "scores of facts": any(fact.score < 1 for fact in a.facts or ()),
                "parse": len(doc) and doc.has_annotation("DEP"),
            }
            for name in filter(extras.get, extras):
                note("Skipped", f"documents' {name}, which DocRED's layout cannot hold", f"document {a.id}")
    write_together(contents)
