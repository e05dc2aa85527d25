import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """A place to write, which becomes `path` at the end. Whatever interrupts, that is either as it was or complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid4().hex}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def drafted_folder(path: Path) -> Iterator[Path]:
    """A folder to fill. Only when all its files are complete do they replace those under `path`."""
    path.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=path) as draft:
        yield Path(draft)
        for file in [file for file in Path(draft).rglob("*") if file.is_file()]:
            target = path / file.relative_to(draft)
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)


def encode_json(data: Any) -> bytes:
    return json.dumps(data, ensure_ascii=False).encode()


def write_json(path: Path, data: Any) -> None:
    write_atomically(path, encode_json(data))


def write_atomically(path: Path, content: bytes) -> None:
    """Whatever interrupts this, the file is either as it was or complete."""
    write_together({path: content})


def write_together(contents: Mapping[Path, bytes]) -> None:
    """No file is replaced until all of them are on the disk."""
    with ExitStack() as drafts:
        for path, content in contents.items():
            drafts.enter_context(drafted(path)).write_bytes(content)
