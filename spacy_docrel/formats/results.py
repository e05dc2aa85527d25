"""What `extract` writes for a document, as JSON lines or as Parquet."""

import json
from collections.abc import Iterable
from typing import Any

from ..annotations import Annotation
from .errors import require
from .texts import Text

Result = dict[str, Any]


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
