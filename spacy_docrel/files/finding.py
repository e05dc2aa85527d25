from collections.abc import Iterable
from pathlib import Path


def find_files(path: Path, suffixes: Iterable[str]) -> list[Path]:
    """A file itself, or the files under a folder that are not hidden and have one of the suffixes."""
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist.")
    if not path.is_dir():
        return [path]
    wanted = sorted(suffixes)
    found = [file for file in visible_files(path) if file.suffix.lower() in wanted]
    if not found:
        raise FileNotFoundError(f"{path} holds no {' or '.join(wanted)} file.")
    return found


def visible_files(folder: Path) -> list[Path]:
    visible = (f for f in folder.rglob("*") if not any(part[0] == "." for part in f.relative_to(folder).parts))
    return sorted(file for file in visible if file.is_file())
