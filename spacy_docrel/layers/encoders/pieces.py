"""From words to word pieces, in overlapping stretches that a transformer can read."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from tokenizers import Tokenizer

from ...text import Ints, Words

CASES = 4


@dataclass(frozen=True)
class Pieces:
    ids: Ints
    """(stretch, position), with the special tokens."""
    cases: Ints
    """(stretch, position): 0 for no letters, 1 for lower case, 2 for capitalised, 3 for capitals."""
    members: Ints
    """The pieces of each word in turn, as indices into the flattened stretches."""
    counts: Ints
    """(word,): how many pieces each has."""


class PieceCutter:
    def __init__(self, tokenizer_json: str, *, stretch: int, overlap: int) -> None:
        self.tokenizer = Tokenizer.from_str(tokenizer_json)
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        probe = self.tokenizer.encode("a")
        plain = [i for i, special in enumerate(probe.special_tokens_mask) if not special]
        self.prefix, self.suffix = probe.ids[: plain[0]], probe.ids[plain[-1] + 1 :]
        self.room = stretch - len(self.prefix) - len(self.suffix)
        self.overlap = overlap
        if not 0 <= overlap < self.room:
            raise ValueError(f"The encoder's overlap ({overlap}) must be well below its stretch ({stretch}).")

    def __call__(self, words: Words) -> Pieces:
        spaced = np.append(False, words.starts[1:] > words.ends[:-1])
        text = "".join(" " + word if space else word for word, space in zip(words.texts, spaced, strict=True))
        lengths = np.array([len(word) for word in words.texts])
        ends = np.cumsum(lengths + spaced)

        self.tokenizer.encode_special_tokens = True  # A literal "[SEP]" is text. Unpickling resets this.
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        ids = np.array(encoding.ids or self.suffix, dtype=np.int64)
        piece_starts, piece_ends = np.array(encoding.offsets or [(0, 0)] * len(ids)).T
        # A piece may straddle two words, and a word that the tokenizer erased borrows its neighbour's.
        first = np.minimum(np.searchsorted(piece_ends, ends - lengths, side="right"), len(ids) - 1)
        counts = np.maximum(np.searchsorted(piece_starts, ends) - first, 1)
        word_starts = np.cumsum(counts) - counts
        members = np.repeat(first - word_starts, counts) + np.arange(counts.sum())
        cases = np.zeros_like(ids)
        cases[members] = np.repeat([_case(word) for word in words.texts], counts)

        layout, home = self._stretches(len(ids))
        margins = ((0, 0), (len(self.prefix), len(self.suffix)))
        stretch_ids = np.pad(ids[layout], margins)
        stretch_ids[:, : len(self.prefix)] = self.prefix
        stretch_ids[:, len(self.prefix) + layout.shape[1] :] = self.suffix
        place = home * stretch_ids.shape[1] + len(self.prefix) + np.arange(len(ids)) - layout[home, 0]
        return Pieces(stretch_ids, np.pad(cases[layout], margins), place[members], counts)

    def _stretches(self, total: int) -> tuple[Ints, Ints]:
        """The pieces of the fewest equally long stretches, and for each piece the stretch where it is most central."""
        count = max(1, ceil((total - self.overlap) / (self.room - self.overlap)))
        length = ceil((total + (count - 1) * self.overlap) / count)
        starts = np.arange(count) * (total - length) // max(count - 1, 1)
        handovers = (starts[1:] + starts[:-1] + length) // 2
        return starts[:, None] + np.arange(length), np.searchsorted(handovers, np.arange(total), side="right")


def _case(word: str) -> int:
    if word.isupper() and len(word) > 1:
        return 3
    return 1 if word.islower() else 2 if word != word.lower() else 0
