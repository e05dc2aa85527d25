from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ..entities.tuples import EMPTY, SLOTS
from ..text import Ints

COMPANY_FEATURES = 6 * 9 + SLOTS * 3


def describe_company(sentences: Sequence[Ints], chunks: Sequence[Ints], candidates: Ints) -> np.ndarray:
    """(candidate, feature): how often each two of its entities occur together, also against their rivals for a role.

    sentences, chunks: for each entity, where its mentions are.
    """
    rivals = [np.unique(column[column != EMPTY]) for column in candidates.T]
    columns = []
    for units in sentences, [own // 3 for own in sentences], chunks:
        present = np.zeros((len(units) + 1, 1 + max(map(np.max, units))), dtype=np.float32)  # The last row is EMPTY's.
        for row, own in zip(present, units, strict=False):
            row[own] = 1
        together = present @ present.T
        for one, other in combinations(range(SLOTS), 2):
            ours, theirs = candidates[:, one], candidates[:, other]
            shared = together[ours, theirs]
            columns += [
                np.log1p(shared) / 2,
                (0.5 + shared) / (0.5 + together[:, rivals[other]].max(1, initial=0)[ours]),
                (0.5 + shared) / (0.5 + together[:, rivals[one]].max(1, initial=0)[theirs]),
            ]
    counts = np.array([*map(len, sentences), 0])
    for own, entities in zip(rivals, candidates.T, strict=True):
        crowd = np.full(len(entities), np.log(len(own) or 1))
        columns += [np.log1p(counts[entities]) / 3, counts[entities] / counts[own].max(initial=1), crowd]
    return np.stack(columns, axis=1, dtype=np.float32)
