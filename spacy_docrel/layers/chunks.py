from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from ..graph import Pairs

Chunk = TypeVar("Chunk")

WORDS_AT_ONCE = 16_384


def join_chunks(work: Callable[[Chunk], Tensor], chunks: Sequence[Chunk], *, dropout: bool) -> Tensor:
    """Where there are several chunks, each is computed again in the backward pass, so memory holds only one.

    dropout: whether the work draws random numbers. Replaying those rewinds a generator that all threads share.
    """
    if len(chunks) == 1:
        return work(chunks[0])
    return torch.cat([checkpoint(work, chunk, use_reentrant=False, preserve_rng_state=dropout) for chunk in chunks])


def for_each_chunk(work: Callable[[Pairs], Tensor], pairs: Pairs, words_a_pair: int, *, dropout: bool) -> Tensor:
    """Run a model that reads the text once for each pair, in memory that does not grow with the pairs."""
    size = max(1, WORDS_AT_ONCE // words_a_pair)
    return join_chunks(work, list(map(Pairs, *(column.split(size) for column in pairs))), dropout=dropout)
