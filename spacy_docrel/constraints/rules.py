"""Constraints, and the file that holds them."""

import shlex
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, Self

from ..files.errors import located
from ..files.reading import read_text
from ..formats.wikidata import label_and_id

Triple = tuple[Hashable, str, Hashable]
"""A subject, a label and an object. Equal values are the same entity."""
LabelPairs = frozenset[tuple[str, str]]

LISTS = ("one-subject", "one-object", "symmetric")
PAIRINGS = ("no-same-subject", "no-same-object", "no-subject-as-object", "inverse")


def _plain_label(name: str) -> str:
    return label_and_id(name)[0]


@dataclass(frozen=True)
class Constraints:
    """What is forbidden. The first five fields are the complements of the paper's sets ts, to, tso, cs and co."""

    no_same_subject: LabelPairs = frozenset()
    """No entity is the subject of both labels. Each pair is there in both orders."""
    no_same_object: LabelPairs = frozenset()
    no_subject_as_object: LabelPairs = frozenset()
    """A subject of the first label is never an object of the second."""
    one_subject: frozenset[str] = frozenset()
    """An object has at most one subject."""
    one_object: frozenset[str] = frozenset()
    inverse: LabelPairs = frozenset()
    """(a, first, b) holds exactly when (b, second, a) does. A symmetric label is its own inverse."""

    @cached_property
    def labels(self) -> frozenset[str]:
        """Those that some rule speaks of."""
        pairs = self.no_same_subject | self.no_same_object | self.no_subject_as_object | self.inverse
        return self.one_subject.union(self.one_object, *pairs)

    def __bool__(self) -> bool:
        return bool(self.labels)

    @classmethod
    def read(cls, path: str | Path, label: Callable[[str], str] = _plain_label) -> Self:
        return cls.parse(read_text(Path(path)), str(path), label)

    @classmethod
    def parse(cls, text: str, place: str = "constraints", label: Callable[[str], str] = _plain_label) -> Self:
        """label: gives the label that a name stands for, or raises a ValueError."""
        sets: dict[str, set[Any]] = {field.name: set() for field in fields(cls)}
        inverse_of: dict[str, str] = {}
        for number, line in enumerate(text.splitlines(), start=1):
            with located(f"{place}, line {number}"):
                for name, item in _entries(shlex.split(line, comments=True), label):
                    if name == "inverse" and inverse_of.setdefault(*item) != item[1]:
                        raise ValueError(f"{item[0]!r} already has the inverse {inverse_of[item[0]]!r}.")
                    sets[name].add(item)
        return cls(**{name: frozenset(items) for name, items in sets.items()})

    def __str__(self) -> str:
        """As in the file."""
        lines = [["one-subject", label] for label in sorted(self.one_subject)]
        lines += [["one-object", label] for label in sorted(self.one_object)]
        lines += [["symmetric", first] for first, second in sorted(self.inverse) if first == second]
        for rule in PAIRINGS:
            pairs = sorted((a, b) for a, b in getattr(self, _field(rule)) if a < b or rule == "no-subject-as-object")
            lines += [[rule, first, "with", *(b for _, b in own)] for first, own in groupby(pairs, lambda p: p[0])]
        return "".join(shlex.join(line) + "\n" for line in lines)


def _field(rule: str) -> str:
    return rule.replace("-", "_")


def _entries(line: list[str], label: Callable[[str], str]) -> Iterator[tuple[str, Any]]:
    """Each field that a rule adds to, with the item to add."""
    match line:
        case []:
            return
        case ["symmetric", *names] if names:
            yield from (("inverse", (name, name)) for name in map(label, names))
        case [rule, *names] if rule in LISTS and names:
            yield from ((_field(rule), name) for name in map(label, names))
        case [rule, name, "with", *names] if rule in PAIRINGS and names:
            first = label(name)
            for second in map(label, names):
                if first == second and rule.startswith("no-same"):
                    raise ValueError(
                        f"{rule} takes different labels. To allow one fact, use one-subject or one-object."
                    )
                yield _field(rule), (first, second)
                if rule != "no-subject-as-object":
                    yield _field(rule), (second, first)
        case [rule, *_] if rule in LISTS + PAIRINGS:
            raise ValueError(f"write this rule as `{rule} {'LABEL...' if rule in LISTS else 'LABEL with LABEL...'}`.")
        case [rule, *_]:
            raise ValueError(f"there is no rule {rule!r}. The rules are {', '.join(LISTS + PAIRINGS)}.")
