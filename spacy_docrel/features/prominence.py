"""Where and how often a document mentions a thing, which says much about whether it is one of its subjects."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..text import Ints
from ..text.sections import Layout

HEADING_WORDS, TITLE_WORDS, ABSTRACT_WORDS, INTRODUCTION_WORDS = 8, 15, 200, 1000
CLAIMS = ("our", "proposed")
SENTENCE_CUES = (
    "abstract",
    "introduction",
    "datasets?|corpus|corpora|benchmarks?",
    "experiments?|evaluat(?:e|ed|ion)",
    "we|our",
    "proposed?|present|introduce|called|named|novel",
    "table|results?",
    "outperforms?|achieves?|best|art",
    r"\d+\.\d+|%",
    r"reference|al|\[",
)
HEADING_CUES = ("introduction", "related|background|prior|previous", "experiment|result|evaluat|compar|data", "conclu")
PLACE_FEATURES = 7 + len(SENTENCE_CUES) + len(HEADING_CUES)
PROMINENCE_FEATURES = 4 * (4 + PLACE_FEATURES) + 6


class Places:
    """What kind of place each part of a document is. The cue words suit English papers, and are silent elsewhere."""

    def __init__(self, layout: Layout) -> None:
        self.layout, words = layout, layout.words
        sentences = [" ".join(words.texts[a:b]).lower() for a, b in pairwise(words.sentence_bounds.tolist())]
        self.cues = _search([rf"\s(?:{cue})\s" for cue in SENTENCE_CUES], [f" {text} " for text in sentences])
        openings = [" ".join(words.texts[a : a + HEADING_WORDS]).lower() for a in layout.sections[:-1].tolist()]
        topics = _search(HEADING_CUES, openings)
        # A section whose opening words name no topic goes on with the last one.
        self.topics = topics[np.maximum.accumulate(topics.any(1) * np.arange(len(topics)))]

    def describe(self, mentions: Ints) -> np.ndarray:
        """mentions: (mention, 3). Returns (mention, feature), each from 0 to 1."""
        words, sections, _ = self.layout
        first, stop, _ = mentions.T
        sentence, section = words.sentences[first], np.searchsorted(sections, first, side="right") - 1
        columns = [
            (first + stop) / (2 * len(words)),
            *(first < length for length in (TITLE_WORDS, ABSTRACT_WORDS, INTRODUCTION_WORDS)),
            sentence == words.sentences[sections[section]],
            first - sections[section] < HEADING_WORDS,
            [any(word.lower() in CLAIMS for word in words.texts[max(0, i - 3) : i]) for i in first.tolist()],
        ]
        return np.column_stack([*columns, self.cues[sentence], self.topics[section]]).astype(np.float32)


def describe_clusters(places: Places, clusters: Sequence[Ints]) -> tuple[np.ndarray, Ints]:
    """The clusters' features, (cluster, feature), and their types.

    Most are counts of mentions in some kind of place, both as they are and against the other clusters of the type.
    """
    layout, mentions = places.layout, np.concatenate(clusters)
    described = np.split(places.describe(mentions), np.cumsum(list(map(len, clusters)))[:-1])
    tallies, traits = [], []
    for own, rows in zip(clusters, described, strict=True):
        texts = [" ".join(layout.words.texts[first:stop]) for first, stop, _ in own.tolist()]
        phrases = Counter(map(str.lower, texts))
        usual = max(texts, key=lambda text: phrases[text.lower()])
        is_coined = any(word[1:] != word[1:].lower() for word in usual.split())
        tallies.append(
            [len(own), len(set(layout.chunk_of(own[:, 0]))), len(phrases), phrases[usual.lower()], *rows.sum(0)]
        )
        traits.append([rows[:, 0].min(), rows[:, 0].max(), usual != usual.lower(), is_coined, 1 / len(usual.split())])

    counts, types = np.array(tallies), np.array([np.bincount(own[:, 2]).argmax() for own in clusters])
    highest, total, rank = np.zeros_like(counts), np.zeros_like(counts), np.zeros(len(counts))
    for alike in (types == type_id for type_id in np.unique(types)):
        highest[alike], total[alike] = counts[alike].max(0), counts[alike].sum(0)
        rank[alike] = np.searchsorted(np.sort(-counts[alike, 0]), -counts[alike, 0])
    views = [np.log1p(counts) / 2, counts / (1 + counts[:, :1]), counts / (0.5 + highest), counts / (0.5 + total)]
    return np.column_stack([*views, 1 / (1 + rank), traits]).astype(np.float32), types


def _search(patterns: Sequence[str], texts: Sequence[str]) -> np.ndarray:
    """(text, pattern)"""
    return np.array([[bool(found) for found in map(re.compile(pattern).search, texts)] for pattern in patterns]).T
