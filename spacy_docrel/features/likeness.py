"""What the spelling and the places of two phrases say about whether they name one thing."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from ..entities.phrases import Phrases
from ..text import Ints

TERM = re.compile(r"[^\W\d_]+|\d+")
BRACKETED = re.compile(r"(.+?)\((.+?)\)")
LIKENESS_FEATURES = 48


def describe_pairs(phrases: Phrases) -> Iterator[np.ndarray]:
    """(pair, feature), for each block of `phrases.pairs`. The order within a pair does not matter."""
    terms = [_terms(text) for text in phrases.texts]
    definitions = list(_definitions(phrases))
    meanings: dict[str, list[str]] = defaultdict(list)
    for short, long in (sorted(pair, key=lambda side: len("".join(side))) for pair in definitions):
        if len(short) == 1:
            meanings[short[0]] = meanings[short[0]] or long
    expanded = [[part for term in own for part in (term, *meanings[term])] for own in terms]
    defined = defaultdict(list)
    for number, pair in enumerate(definitions):
        for side in pair:
            defined[tuple(side)].append(number)
    sentences = defaultdict(list)
    for phrase, sentence in zip(phrases.of_mention, phrases.words.sentences[phrases.mentions[:, 0]], strict=True):
        sentences[phrase].append(int(sentence))

    for block in phrases.blocks:
        texts, own = [phrases.texts[i] for i in block], [terms[i] for i in block]
        letters, initials = ["".join(t) for t in own], ["".join(term[0] for term in t) for t in own]
        coined = [_coined(text) for text in texts]
        counts = phrases.counts[block]
        shared = [
            own,
            [expanded[i] for i in block],
            [_runs(f" {text} ", 3) for text in letters],
            [[term[:5] for term in t] for t in own],
            coined,
            [[term for term in t if term.isdigit()] for t in own],
        ]
        matrices = [
            *(matrix for bags in shared for matrix in _overlaps(bags)),
            *(_cosines([t[part] for t in own]) for part in (slice(1), slice(-1, None))),
            _cosines([[text] for text in letters]),
            _cosines([_runs(" ".join(t), 8) for t in own]),
            _cosines([defined[tuple(t)] for t in own]),
            _cosines([sentences[i] for i in block]),
            _cosines([[s // 10 for s in sentences[i]] for i in block]),
            _cosines([[text] for text in initials], [[text, *t] for text, t in zip(letters, own, strict=True)]),
            _cosines([_runs(f" {x} ", 2) for x in initials], [_runs(f" {''.join(c)} ", 2) for c in coined]),
            _mention_weighted(shared[1], counts),
            *_extremes(np.log(counts) / 2),
            *_extremes(counts / counts.max()),
            *_extremes(np.log1p([len(t) for t in own])),
            *_extremes(np.array([len(c) / max(len(t), 1) for c, t in zip(coined, own, strict=True)])),
            *_extremes(np.array([text != text.lower() for text in texts])),
            *_extremes(np.array([any(map(str.isdigit, t)) for t in own])),
            *_extremes(np.array([sentences[i][0] for i in block]) / (1 + phrases.words.sentences[-1])),
        ]
        upper = np.triu_indices(len(block), 1)
        yield np.stack([matrix[upper] for matrix in matrices], axis=1, dtype=np.float32)


def _terms(text: str) -> list[str]:
    """Lower-case runs of letters or of digits, without a plural's "s"."""
    return [term.removesuffix("s") if len(term) > 3 else term for term in TERM.findall(text.lower())]


def _coined(text: str) -> list[str]:
    """The terms that have a capital after their first letter, such as "LSTM" and "ResNet"."""
    return _terms(" ".join(term for term in TERM.findall(text) if term[1:] != term[1:].lower()))


def _runs(text: str, length: int) -> list[str]:
    return [text[i : i + length] for i in range(len(text) - length + 1)]


def _definitions(phrases: Phrases) -> Iterator[tuple[list[str], list[str]]]:
    """The terms on either side of a bracket, as in "neural machine translation (NMT)"."""
    for text in phrases.texts:
        if match := BRACKETED.match(text):
            yield _terms(match[1]), _terms(match[2])
    texts = phrases.words.texts
    for (first, stop, _), (after, end, _) in pairwise(sorted(phrases.mentions.tolist())):
        if after == stop + 1 and texts[stop] == "(":
            yield _terms(" ".join(texts[first:stop])), _terms(" ".join(texts[after:end]))


def _incidence(bags: Sequence[Iterable[Hashable]]) -> np.ndarray:
    """(bag, distinct item)"""
    columns: dict[Hashable, int] = {}
    cells = [(row, columns.setdefault(item, len(columns))) for row, bag in enumerate(bags) for item in bag]
    matrix = np.zeros((len(bags), len(columns)), dtype=np.float32)
    matrix[*np.array(cells, dtype=np.int64).reshape(-1, 2).T] = 1
    return matrix


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-6)


def _cosines(bags: Sequence[Iterable[Hashable]], others: Sequence[Iterable[Hashable]] = ()) -> np.ndarray:
    """With `others`, of one phrase's bag and the other phrase's other bag, whichever way round is higher."""
    rows = _unit(_incidence([*bags, *others]))
    cosines = rows[: len(bags)] @ rows[-len(bags) :].T
    return np.maximum(cosines, cosines.T)


def _overlaps(bags: Sequence[Iterable[Hashable]]) -> list[np.ndarray]:
    """The lower and the higher share of a bag that the other has too: plain, and with rare items counting more."""
    items = _incidence(bags)
    results = []
    for weighted in items, items / items.sum(0):
        shares = weighted @ items.T / weighted.sum(1, keepdims=True).clip(min=1e-6)
        results += [np.minimum(shares, shares.T), np.maximum(shares, shares.T)]
    return results


def _mention_weighted(bags: Sequence[Iterable[Hashable]], counts: Ints) -> np.ndarray:
    """How many mentions use the items that two bags share, on a log scale."""
    items = _incidence(bags)
    return np.log1p(items * (counts @ items) @ items.T) / 3


def _extremes(values: np.ndarray) -> list[np.ndarray]:
    return [np.minimum.outer(values, values), np.maximum.outer(values, values)]
