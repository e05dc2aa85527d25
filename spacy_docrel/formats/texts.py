"""Plain documents in, and one JSON object of results out for each."""

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..annotations import Annotation
from .errors import located

SUFFIXES = (".txt", ".jsonl")
STANDARD_INPUT = Path("-")


class Text(NamedTuple):
    id: Any
    text: str


def read_texts(path: Path) -> Iterator[Text | ValueError]:
    """A .jsonl file has a document a line; any other file, and standard input, is one document.

    A record that cannot be read is yielded as its error, so that the others are not lost.
    """
    if path.suffix.lower() == ".jsonl":
        with path.open("rb") as lines:
            yield from _read_lines(lines, path)
        return
    try:
        with located(path):
            content = sys.stdin.buffer.read() if path == STANDARD_INPUT else path.read_bytes()
            text = content.decode("utf-8-sig").replace("\r\n", "\n")
        yield Text(str(path), text)
    except ValueError as error:
        yield error


def _read_lines(lines: Iterable[bytes], path: Path) -> Iterator[Text | ValueError]:
    for number, line in enumerate(lines, start=1):
        try:
            with located(f"{path}, line {number}"):
                if not (content := line.decode("utf-8-sig").strip()):
                    continue
                record = json.loads(content)
                if not isinstance(record, dict) or not isinstance(record["text"], str):
                    raise ValueError('a line is one JSON object whose "text" is a string.')
                json.dumps(record, ensure_ascii=False).encode()  # JSON can spell half a surrogate pair; text cannot.
            yield Text(record.get("id", f"{path}:{number}"), record["text"])
        except ValueError as error:
            yield error


def to_result(source: Text, annotation: Annotation) -> dict[str, Any]:
    text, entities = source.text, annotation.entities
    return {
        "id": source.id,
        "entities": [
            {
                "text": entity.name,
                "label": entity.label,
                "kb_id": entity.kb_id,
                "mentions": [{"text": text[m.start : m.end], "start": m.start, "end": m.end} for m in entity.mentions],
            }
            for entity in entities
        ],
        "relations": [
            {
                "head": entities[fact.head].name,
                "label": fact.label,
                "kb_id": fact.kb_id,
                "tail": entities[fact.tail].name,
                "score": fact.score,
                "evidence": [{"text": text[start:end], "start": start, "end": end} for start, end in fact.evidence],
                "head_index": fact.head,
                "tail_index": fact.tail,
            }
            for fact in annotation.facts or ()
        ],
    }
