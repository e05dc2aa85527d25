"""Cutting a document into overlapping windows, so that cost is linear in its length."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..annotations import EntityRecord
from ..text import Ints, Words

MAX_MENTIONS_AT_ONE_WORD = 64


@dataclass(frozen=True)
class WindowLimits:
    words: int = 512
    """This bounds the mentions too, which outnumber the words only where they overlap."""
    entities: int = 48
    single_sentences: bool = False

    def __post_init__(self) -> None:
        if self.words < 4 or self.entities < 4:
            raise ValueError(f"A window needs room for at least 4 words and 4 entities, but got {self}.")


@dataclass(frozen=True)
class Window:
    """A part of a document whose entity pairs are scored together.

    `words`, `sentences` and `entities` hold indices into the document; all other indices are local.
    Mentions are in text order, and entities in order of first mention.
    """

    words: slice
    sentences: Ints
    entities: Ints
    word_sentence: Ints
    word_form: Ints
    """Equal for words that differ at most in case."""
    word_head: Ints
    """-1 for a root, and for every word of a Doc that is not parsed."""
    word_dependency: Ints
    mention_start: Ints
    mention_end: Ints
    mention_entity: Ints
    mention_named: NDArray[np.bool_]
    entity_type: Ints

    @property
    def cost(self) -> int:
        """Pairs of mentions and sentences, which no architecture's graph outgrows."""
        return (len(self.mention_start) + len(self.sentences)) ** 2

    def moved(self, words: int) -> "Window":
        return replace(self, words=slice(self.words.start + words, self.words.stop + words))

    def split(self, entity: int) -> "Window":
        """Each of an entity's mentions after its first becomes an entity of its own, at the end."""
        later, owners = np.flatnonzero(self.mention_entity == entity)[1:], self.mention_entity.copy()
        owners[later] = len(self.entities) + np.arange(len(later))
        sources = np.append(np.arange(len(self.entities)), np.full(len(later), entity))
        return replace(
            self, entities=self.entities[sources], entity_type=self.entity_type[sources], mention_entity=owners
        )

    def sentence_gaps(self) -> Ints:
        """(entity, entity): how many sentences lie between the closest mentions."""
        sentence = self.word_sentence[self.mention_start]
        gaps = np.full((len(self.entities),) * 2, len(self.sentences))
        np.minimum.at(gaps, (self.mention_entity[:, None], self.mention_entity), abs(sentence[:, None] - sentence))
        return gaps


def cut_windows(
    words: Words, entities: Sequence[EntityRecord], type_id: Callable[[str], int], limits: WindowLimits
) -> list[Window]:
    """Windows that together cover the text. Those with fewer than two entities are left out."""
    if not len(words):
        return []
    mentions = sorted((m.start, m.end, i, m.named) for i, entity in enumerate(entities) for m in entity.mentions)
    start, end = words.locate([mention[:2] for mention in mentions])
    entity = np.array([mention[2] for mention in mentions], dtype=np.int64)
    named = np.array([mention[3] for mention in mentions], dtype=bool)
    types = np.array([type_id(record.label) for record in entities], dtype=np.int64)
    forms: dict[str, int] = {}
    form = np.array([forms.setdefault(text.lower(), len(forms)) for text in words.texts])
    mentions_before = np.searchsorted(start, np.arange(len(words) + 1))
    _refuse_piles(words, np.diff(mentions_before))

    def fill(first: int, stop: int) -> float:
        """The share of a window that some words take up."""
        present = entity[mentions_before[first] : mentions_before[stop]].tolist()
        return max(max(stop - first, len(present)) / limits.words, len(set(present)) / limits.entities)

    windows = []
    for first, stop in _ranges(words.sentence_bounds.tolist(), fill, limits.single_sentences):
        inside = slice(mentions_before[first], mentions_before[stop])
        local = {index: i for i, index in enumerate(dict.fromkeys(entity[inside].tolist()))}
        if len(local) < 2:
            continue
        sentences, word_sentence = np.unique(words.sentences[first:stop], return_inverse=True)
        heads, dependencies = (column[first:stop] for column in words.parse)
        windows.append(
            Window(
                words=slice(first, stop),
                sentences=sentences,
                entities=np.array(list(local)),
                word_sentence=word_sentence,
                word_form=form[first:stop],
                word_head=np.where((first <= heads) & (heads < stop), heads - first, -1),
                word_dependency=dependencies,
                mention_start=start[inside] - first,
                mention_end=np.minimum(end[inside], stop) - first,
                mention_entity=np.array([local[index] for index in entity[inside].tolist()]),
                mention_named=named[inside],
                entity_type=types[list(local)],
            )
        )
    return windows


Fill = Callable[[int, int], float]


def _ranges(sentence_bounds: list[int], fill: Fill, single_sentences: bool) -> Iterator[tuple[int, int]]:
    if single_sentences:
        for bounds in pairwise(sentence_bounds):
            yield from _ranges(list(bounds), fill, single_sentences=False)
        return
    cuts = [cut for first, stop in pairwise(sentence_bounds) for cut in _split(first, stop, fill)]
    cuts.append(sentence_bounds[-1])
    low, high = 0, 0
    while high < len(cuts) - 1:
        high += 1
        while high < len(cuts) - 1 and fill(cuts[low], cuts[high + 1]) <= 1:
            high += 1
        yield cuts[low], cuts[high]
        # The next window repeats at most half of a full one, so that neighbouring sentences always meet.
        while fill(cuts[low], cuts[high]) > 0.5:
            low += 1


def _split(first: int, stop: int, fill: Fill) -> Iterator[int]:
    """Where to cut a sentence so that no part takes more than half a window."""
    if stop - first == 1 or fill(first, stop) <= 0.5:
        yield first
    else:
        middle = (first + stop) // 2
        yield from _split(first, middle, fill)
        yield from _split(middle, stop, fill)


def _refuse_piles(words: Words, mentions_at_word: Ints) -> None:
    word = int(mentions_at_word.argmax())
    if mentions_at_word[word] > MAX_MENTIONS_AT_ONE_WORD:
        raise ValueError(
            f"{mentions_at_word[word]} mentions start at character {words.starts[word]}, "
            f"and the limit for one word is {MAX_MENTIONS_AT_ONE_WORD}."
        )
