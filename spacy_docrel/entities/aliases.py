"""Joining the mentions that are one name, or a short form of another."""

import re
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum

from spacy.tokens import Span

from ..text import Words
from .clusters import Clusters
from .names import Key, Name

REACH = 3000
"""Characters within which a short form keeps its meaning."""
CANDIDATES = 8
"""Full names that are tried for one mention. A bound keeps the cost linear."""
DEFINITION = re.compile(r"\s*\(\W*(the\W+)?", re.IGNORECASE)


class Form(Enum):
    CERTAIN, ACRONYM, LIKELY = range(3)


class AliasJoiner:
    """`names` maps the index of each named mention, in text order, to its name."""

    def __init__(self, words: Words, spans: Sequence[Span], names: Mapping[int, Name], clusters: Clusters) -> None:
        self.source, self.spans, self.names, self.clusters = words.source, spans, names, clusters
        self.sentences = words.sentences[words.locate([(s.start_char, s.end_char) for s in spans])[0]].tolist()
        self.full_names: dict[Key, list[tuple[int, Form]]] = defaultdict(list)
        self.places: dict[tuple[Key, int], list[int]] = defaultdict(list)
        for index, name in names.items():
            forms = (
                dict.fromkeys(name.likely_forms(), Form.LIKELY)
                | dict.fromkeys(name.acronyms(), Form.ACRONYM)
                | dict.fromkeys(name.certain_forms(), Form.CERTAIN)
            )
            for key in forms.keys() - {name.key}:
                self.full_names[key].append((index, forms[key]))
            self.places[name.key, self.sentences[index]].append(index)
        self.distinct = set(self._named_side_by_side())

    def join(self) -> None:
        meanings = {index: list(self._meanings(index)) for index in self.names}
        # Coreference or an id may have tied a short form to a full name already. It must not pull in a second.
        settled = {self.clusters.find(index) for index in self.names if not meanings[index]}
        short = [index for index in self.names if meanings[index] and self.clusters.find(index) not in settled]
        unresolved = [index for index in self.names if not meanings[index]]
        self._join_equal(unresolved)
        settled = {self.clusters.find(index) for index in unresolved}
        latest: dict[tuple[Key, str], int] = {}
        for index in sorted(short, key=lambda i: -len(self.names[i].key)):
            use = self.names[index].key, self.names[index].kind
            usual = [latest[use]] if use in latest and self._distance(latest[use], index) < REACH else []
            if self.clusters.find(index) in settled or self.clusters.join_any(index, usual + meanings[index]):
                settled.add(self.clusters.find(index))
                latest[use] = index
            else:
                unresolved.append(index)
        self._join_equal(unresolved)

    def _join_equal(self, indices: Sequence[int]) -> None:
        seen: dict[tuple[Key, bool], deque[int]] = defaultdict(lambda: deque(maxlen=CANDIDATES))
        for index in indices:
            name = self.names[index]
            earlier = seen[name.key, name.kind in ("TIME", "NUM")]
            if not self.clusters.join_any(index, earlier):
                earlier.appendleft(index)

    def _meanings(self, index: int) -> Iterator[int]:
        """The full names that a mention may be short for, likeliest first."""
        name = self.names[index]
        if name.country or name.kind in ("TIME", "NUM") or name.key not in self.full_names:
            return
        options = self.full_names[name.key]
        middle = bisect_left(options, index, key=lambda option: option[0])
        nearby = options[max(0, middle - CANDIDATES) : middle + 2]

        def rank(full: int) -> tuple[bool, bool, int]:
            # Of two names within reach, the one introduced first is more often the text's subject.
            distance = self._distance(full, index)
            return self.names[full].kind != name.kind, full > index, -distance if distance < REACH else distance

        yield from sorted((full for full, form in nearby if self._may_mean(index, full, form)), key=rank)

    def _may_mean(self, index: int, full: int, form: Form) -> bool:
        short, long = self.names[index], self.names[full]
        if self.spans[index].start < self.spans[full].end and self.spans[full].start < self.spans[index].end:
            return False
        if form is Form.ACRONYM:
            return short.is_acronym
        is_person = short.kind == long.kind == "PER"
        if (short.key, long.key) in self.distinct and not (is_person and len(short.key) == 1):
            return False
        if is_person or (form is Form.CERTAIN and short.kind == "ORG"):
            return True
        if full > index:
            return False
        # Recognisers often mistype a bare name. But "Boston" is not short for "Boston Dynamics".
        return long.kind == "PER" or short.kind != "LOC"

    def _named_side_by_side(self) -> Iterator[tuple[Key, Key]]:
        """Short and full names that share a sentence, and so differ, as in "Henry Ford founded Ford"."""
        for key, options in self.full_names.items():
            for full, _ in options:
                for short in self.places.get((key, self.sentences[full]), [])[:1]:
                    if not DEFINITION.fullmatch(self.source, self.spans[full].end_char, self.spans[short].start_char):
                        yield key, self.names[full].key

    def _distance(self, first: int, second: int) -> int:
        return abs(self.spans[first].start_char - self.spans[second].start_char)
