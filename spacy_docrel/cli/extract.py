import sys
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Annotated

from tqdm import tqdm
from typer import Argument, Exit, Option

from ..corpora import extract_texts
from ..corpora.ray_data import run_on_ray
from ..corpora.shards import ShardFolder
from ..export.terminal import print_table, printable
from ..files.finding import find_files
from ..formats.results import ERRORS, to_jsonl
from ..formats.texts import STANDARD_INPUT, SUFFIXES, read_texts
from .options import GpuOption, ModelOption, ThresholdOption, load_pipeline

RayOption = partial(Option, rich_help_panel="On Ray")
FILES_HELP = 'Text files, .jsonl or .parquet files with "text" and an optional "id", folders, or - for standard input.'


def extract(
    paths: Annotated[list[Path], Argument(metavar="FILE...", help=FILES_HELP)],
    model: ModelOption = None,
    threshold: ThresholdOption = None,
    jsonl: Annotated[bool, Option("--jsonl", help="Read JSON lines, whatever the name. For standard input.")] = False,
    n_process: Annotated[
        int | None, Option(min=1, help="How many processes. By default one, or one a core on Ray.")
    ] = None,
    gpu_id: GpuOption = -1,
    ray: Annotated[bool, RayOption("--ray", help="Run on Ray Data. The same command resumes a killed run.")] = False,
    output: Annotated[Path | None, RayOption(metavar="DIR", help="The folder to write shards into.")] = None,
    address: Annotated[str | None, RayOption(help="An existing cluster. By default, a local one is started.")] = None,
    parquet: Annotated[bool, RayOption("--parquet", help="Write Parquet shards instead of JSON lines.")] = False,
    shard_size: Annotated[int, RayOption(min=1, help="Documents a shard.")] = 256,
) -> None:
    """Find the relations in texts.

    A terminal shows a table. A pipe or a file (> results.jsonl) gets one line of JSON for each text.
    Bad records are reported and skipped.
    """
    files = [file for path in paths for file in ([path] if path == STANDARD_INPUT else find_files(path, SUFFIXES))]
    if not ray:
        if output or address or parquet:
            raise ValueError("--output, --address and --parquet need --ray. To write one file, redirect the output.")
        if gpu_id >= 0 and (n_process or 1) > 1:
            raise ValueError("Forked processes cannot share a GPU. Drop --n-process, or use --ray for several GPUs.")
        failures = _print_results(files, model, threshold, gpu_id, n_process or 1, jsonl=jsonl)
    elif output is None or STANDARD_INPUT in files:
        raise ValueError("--ray reads files, not standard input, and needs --output DIR.")
    else:
        folder = ShardFolder(output.resolve(), shard_size, parquet)
        files = [file for file in files if not file.resolve().is_relative_to(folder.path)]
        model = str(Path(model).resolve()) if model and Path(model).exists() else model
        _, extractor = load_pipeline(model, -1, threshold)
        weights = sha256(extractor.to_bytes(exclude=["vocab"])).hexdigest()
        folder.claim(files, {"model": model, "weights": weights, "threshold": threshold, "jsonl": jsonl})
        load = partial(load_pipeline, model, min(gpu_id, 0), threshold)  # Ray shows each worker one GPU.
        run_on_ray(files, folder, load, address=address, workers=n_process, gpu=gpu_id >= 0, jsonl=jsonl)
        if failures := folder.gather_errors():
            print(f"Error: {failures:,} bad records are listed in {output / ERRORS}.", file=sys.stderr)
    if failures:
        raise Exit(1)


def _print_results(
    files: list[Path], model: str | None, threshold: float | None, gpu_id: int, n_process: int, *, jsonl: bool
) -> int:
    """Returns the number of bad records."""
    nlp, extractor = load_pipeline(model, gpu_id, threshold)
    failures = 0

    def report(error: str) -> None:
        nonlocal failures
        failures += 1
        tqdm.write(f"Error: {printable(error)}", file=sys.stderr)

    items = (item for file in files for item in read_texts(file, jsonl=jsonl))
    results = extract_texts(nlp, extractor.key, items, report, n_process)
    in_terminal = sys.stdout.isatty()
    for result in tqdm(results, unit="doc", disable=in_terminal or None):
        if in_terminal:
            print_table(result)
        else:
            sys.stdout.buffer.write(to_jsonl([result]))
            sys.stdout.buffer.flush()
    return failures
