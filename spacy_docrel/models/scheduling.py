"""How work is shared out: in padded batches on a GPU, and one document a thread on a CPU."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, islice
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")

LOOKAHEAD = 4
"""Items taken early for each worker, so that a long one does not leave the others idle."""

_first_process = os.getpid()


def guard_forked_process() -> None:
    """A forked worker would hang on the thread pools that it inherits, so it gets one thread."""
    if os.getpid() != _first_process:
        torch.set_num_threads(1)


def group_by_size(sizes: Sequence[int], budget: float) -> list[list[int]]:
    """Indices in groups, largest items first. A group, padded to its largest item, fits the budget or is one item."""
    groups: list[list[int]] = []
    for index in sorted(range(len(sizes)), key=lambda i: -sizes[i]):
        if groups and max(1, sizes[groups[-1][0]]) * (len(groups[-1]) + 1) <= budget:
            groups[-1].append(index)
        else:
            groups.append([index])
    return groups


def side_by_side(
    work: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Iterator[tuple[Item, Callable[[], Result]]]:
    """Each item in order, with a function to call at once for its result. The workers share out torch's threads.

    A document's matrices are too small to split well, so this beats torch's own threading. It also
    overlaps the work with whatever makes the items and uses the results.
    """
    items = iter(items)
    first = list(islice(items, workers))
    if len(first) < 2:
        yield from ((item, partial(work, item)) for item in chain(first, items))
        return
    pool = _start_pool(len(first))
    try:
        jobs = ((item, pool.submit(work, item).result) for item in chain(first, items))
        yield from look_ahead(jobs, LOOKAHEAD * workers)
    finally:
        pool.shutdown(cancel_futures=True)


def look_ahead(items: Iterator[Item], count: int) -> Iterator[Item]:
    """The items, each taken so many turns early. `Executor.map` would take them all."""
    waiting = deque(islice(items, count))
    while waiting:
        yield waiting.popleft()
        waiting.extend(islice(items, 1))


def _start_pool(workers: int) -> ThreadPoolExecutor:
    threads, all_started = torch.get_num_threads(), threading.Barrier(workers)

    def start(_: int) -> None:
        torch.get_num_threads()  # A thread's first call resets its count to the default, so that must come first.
        torch.set_num_threads(max(1, threads // workers))
        all_started.wait()

    pool = ThreadPoolExecutor(workers)
    list(pool.map(start, range(workers)))
    torch.set_num_threads(threads)  # The workers' setting had also become the default for every later thread.
    return pool
