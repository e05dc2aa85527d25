"""A run's output folder. The same input always gives the same shards, and each is written whole or not at all.

That is all it takes for a killed run, or a killed worker, to lose nothing and repeat nothing.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.util import minibatch

from ..files.writing import write_atomically, write_json
from ..formats.results import ERRORS, Result, to_jsonl, to_parquet
from ..formats.texts import COLLECTIONS, Item, read_texts

Shard = tuple[str, list[Item]]


@dataclass(frozen=True)
class ShardFolder:
    path: Path
    shard_size: int
    parquet: bool

    def claim(self, files: Sequence[Path], settings: dict[str, Any]) -> None:
        """Begin a run here, or make sure that the run begun here earlier is this one."""
        inputs = [[str(file), file.stat().st_size, file.stat().st_mtime_ns] for file in files]
        run = {"inputs": inputs, "shard_size": self.shard_size, "parquet": self.parquet, **settings}
        record = self.path / ".run.json"
        if not record.exists() and not any(self.path.glob("[!.]*")):
            write_json(record, run)
        elif not record.exists() or json.loads(record.read_bytes()) != run:
            raise ValueError(
                f"{self.path} holds other files, or the results of other inputs or settings. Choose an empty folder."
            )

    def sources(self, files: Sequence[Path]) -> list[list[Path]]:
        """The files in groups that can be read side by side: a collection alone, and plain texts by the shard."""
        plain = (file for file in files if file.suffix.lower() not in COLLECTIONS)
        return [[file] for file in files if file.suffix.lower() in COLLECTIONS] + list(
            minibatch(plain, self.shard_size)
        )

    def unfinished(self, number: int, source: Sequence[Path], *, jsonl: bool) -> Iterator[Shard]:
        items = (item for file in source for item in read_texts(file, jsonl=jsonl))
        for part, batch in enumerate(minibatch(items, self.shard_size)):
            name = f"part-{number:05}-{part:06}.{'parquet' if self.parquet else 'jsonl'}"
            for item in batch:
                if isinstance(item, OSError):
                    raise item  # The fault is the file system's and may pass, so this shard must stay undone.
            if not (self.path / name).exists():
                yield name, batch

    def write(self, name: str, results: Sequence[Result], errors: Sequence[str]) -> None:
        if errors:  # First, because the shard's own file marks it as done.
            write_atomically(self.path / ".errors" / name, to_jsonl({"error": error} for error in errors))
        write_atomically(self.path / name, to_parquet(results) if self.parquet else to_jsonl(results))

    def gather_errors(self) -> int:
        """Write errors.jsonl if any record was bad, and return how many were."""
        lines = b"".join(path.read_bytes() for path in sorted(self.path.glob(".errors/part-*")))
        if lines:
            write_atomically(self.path / ERRORS, lines)
        return lines.count(b"\n")
