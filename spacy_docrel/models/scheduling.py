"""How work is shared out: in padded batches on a GPU, and one document a thread on a CPU."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")


def group_by_size(sizes: Sequence[int], budget: int) -> list[list[int]]:
    """Indices in groups, largest items first. A group, padded to its largest item, fits the budget or is one item."""
    groups: list[list[int]] = []
    for index in sorted(range(len(sizes)), key=lambda i: -sizes[i]):
        if groups and max(1, sizes[groups[-1][0]]) * (len(groups[-1]) + 1) <= budget:
            groups[-1].append(index)
        else:
            groups.append([index])
    return groups


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item], device: torch.device) -> list[Result]:
    """Map `work` over the items, with each of torch's CPU threads taking whole items.

    A document's matrices are too small to split well, so this beats torch's own threading by about a quarter.
    """
    threads = torch.get_num_threads()
    workers = min(threads, len(items))
    if device.type != "cpu" or workers < 2:
        return [work(item) for item in items]
    pool = ThreadPoolExecutor(workers, initializer=_use_threads, initargs=(threads // workers,))
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)  # The workers' setting is also the default for every later thread.


def _use_threads(count: int) -> None:
    torch.get_num_threads()  # A thread's first call resets its count to the default, so that must come first.
    torch.set_num_threads(count)
