"""What `extract` writes for a document, as JSON lines or as Parquet."""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from ..annotations import Annotation
from ..files.errors import located, require
from ..files.finding import find_files
from .rows import read_rows
from .texts import COLLECTIONS, STANDARD_INPUT, Text, open_input

ERRORS = "errors.jsonl"

Result = dict[str, Any]
Index = Annotated[int, Field(ge=0, lt=2**31)]
Tag = Annotated[str, Field(default="")]


class _Quote(TypedDict):
    text: str
    start: Index
    end: Index


class _Entity(TypedDict):
    text: str
    label: Tag
    kb_id: Tag


class _Relation(TypedDict):
    head_index: Index
    label: Annotated[str, Field(min_length=1)]
    kb_id: Tag
    tail_index: Index
    score: Annotated[float, Field(default=1.0, ge=0, le=1)]
    evidence: Annotated[list[_Quote], Field(default=())]


class _Result(TypedDict):
    """The part of a result that is read back."""

    id: Annotated[Any, Field(default="")]
    entities: list[_Entity]
    relations: list[_Relation]


def to_result(source: Text, annotation: Annotation) -> Result:
    entities = annotation.entities

    def quote(start: int, end: int) -> dict[str, Any]:
        return {"text": source.text[start:end], "start": start, "end": end}

    return {
        "id": source.id,
        "entities": [
            {
                "text": e.name,
                "label": e.label,
                "kb_id": e.kb_id,
                "mentions": [quote(m.start, m.end) for m in e.mentions],
            }
            for e in entities
        ],
        "relations": [
            {
                "head": entities[fact.head].name,
                "label": fact.label,
                "kb_id": fact.kb_id,
                "tail": entities[fact.tail].name,
                "score": fact.score,
                "evidence": [quote(*offsets) for offsets in fact.evidence],
                "head_index": fact.head,
                "tail_index": fact.tail,
            }
            for fact in annotation.facts or ()
        ],
    }


def to_jsonl(rows: Iterable[Any]) -> bytes:
    return b"".join(json.dumps(row, ensure_ascii=False).encode() + b"\n" for row in rows)


def to_parquet(results: Iterable[Result]) -> bytes:
    """Ids become strings, so that every shard has the same schema."""
    pa, parquet = require("pyarrow", extra="parquet"), require("pyarrow.parquet", extra="parquet")

    def records(**fields: Any) -> Any:
        return pa.list_(pa.struct(fields))

    text, index = pa.string(), pa.int64()
    quotes = records(text=text, start=index, end=index)
    entities = records(text=text, label=text, kb_id=text, mentions=quotes)
    relations = records(
        head=text,
        label=text,
        kb_id=text,
        tail=text,
        score=pa.float64(),
        evidence=quotes,
        head_index=index,
        tail_index=index,
    )
    rows = [result | {"id": str(result["id"])} for result in results]
    sink = pa.BufferOutputStream()
    parquet.write_table(
        pa.Table.from_pylist(rows, pa.schema({"id": text, "entities": entities, "relations": relations})), sink
    )
    return sink.getvalue().to_pybytes()


def find_results(path: Path, suffixes: Iterable[str] = (*COLLECTIONS, ".spacy")) -> list[Path]:
    """A file, or those in a folder apart from a run's list of bad records."""
    if path == STANDARD_INPUT:
        return [path]
    return [file for file in find_files(path, suffixes) if file == path or file.name != ERRORS]


def read_results(path: Path) -> Iterator[Result]:
    """The results in a .parquet file, or in any other as JSON lines."""
    with open_input(path) as file:
        for row in read_rows(file, path, ("id", "entities", "relations")):
            with located(row.place):
                result = check_result(row.content)
            yield result


def check_result(record: bytes | Result) -> Result:
    """A result from JSON or from a dict, with the optional keys filled in, and without its mentions."""
    try:
        result = _schema().validate_json(record) if isinstance(record, bytes) else _schema().validate_python(record)
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
        raise ValueError(f"this is not a result as `spacy-docrel extract` writes it ({cause}).") from error
    count = len(result["entities"])
    for number, relation in enumerate(result["relations"]):
        if relation["head_index"] >= count or relation["tail_index"] >= count:
            raise ValueError(f"relation {number} points past the last of the {count} entities.")
    return result


@cache
def _schema() -> TypeAdapter[Any]:
    return TypeAdapter(_Result)
