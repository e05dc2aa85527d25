"""Filling a folder of shards with Ray Data. Every machine must see the input and the output under the same paths."""

import logging
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from tqdm import tqdm

from ..files.errors import require
from ..pipeline import RelationExtractor
from .shards import ShardFolder
from .stream import extract_batch

Loader = Callable[[], tuple[Language, RelationExtractor]]


class Worker:
    def __init__(self, load: Loader, folder: ShardFolder) -> None:
        self.nlp, self.extractor = load()
        self.folder = folder

    def __call__(self, row: dict[str, Any]) -> dict[str, int]:
        name, items = pickle.loads(row["shard"])
        self.folder.write(name, *extract_batch(self.nlp, self.extractor.key, items))
        return {"documents": len(items)}


def run_on_ray(
    files: Sequence[Path],
    folder: ShardFolder,
    load: Loader,
    *,
    address: str | None,
    workers: int | None,
    gpu: bool,
    jsonl: bool,
) -> None:
    """By default there is one worker for each of the cluster's cores, or for each of its GPUs."""
    # A cluster of our own reports no usage, and listens on this machine alone.
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if address is None:
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    ray, data = require("ray", extra="ray"), require("ray.data", extra="ray")
    sources, home = folder.sources(files), Path.cwd()

    def read(batch: dict[str, np.ndarray]) -> Iterator[dict[str, list[bytes]]]:
        os.chdir(home)  # The paths stay as they were typed, since they become ids.
        for number in batch["item"].tolist():
            for shard in folder.unfinished(number, sources[number], jsonl=jsonl):
                yield {"shard": [pickle.dumps(shard)]}

    with ray.init(address or "local", include_dashboard=None if address else False, logging_level="ERROR"):
        resource = "GPU" if gpu else "CPU"
        available = int(ray.cluster_resources().get(resource, 0))
        if not 0 < (workers or available) <= available:
            raise ValueError(f"The cluster has {available} {resource}s, too few for {workers or 1} workers.")
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        context = data.DataContext.get_current()
        context.target_max_block_size = 1  # One shard a block, so that the workers share them evenly.
        context.enable_progress_bars = False
        shards = data.from_items(list(range(len(sources)))).map_batches(read, batch_size=1, num_cpus=0)
        done = shards.map(
            Worker,
            fn_constructor_args=(load, folder),
            compute=data.ActorPoolStrategy(size=workers or available),
            num_cpus=1,
            num_gpus=int(gpu),
        )
        with tqdm(unit="doc", disable=None) as progress:
            for batch in done.iter_batches(batch_size=None, prefetch_batches=0):
                progress.update(int(batch["documents"].sum()))
