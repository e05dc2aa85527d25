from functools import cache
from importlib.resources import files


def country_named(name: str) -> str:
    """The country that has this name or adjective, whatever its case and full stops; empty if there is none."""
    return _countries().get(_key(name), "")


@cache
def _countries() -> dict[str, str]:
    lines = files(__package__).joinpath("countries.txt").read_text(encoding="utf-8").splitlines()
    rows = [line.split(", ") for line in lines if not line.startswith("#")]
    return {_key(name): row[0] for row in rows for name in row}


def _key(name: str) -> str:
    return name.replace(".", "").casefold()
