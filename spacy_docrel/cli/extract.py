import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from spacy.language import Language
from tqdm import tqdm
from typer import Argument, Exit, Option

from ..annotations import Annotation, read_annotation
from ..formats import read_docbin
from ..formats.docred import to_docred_predictions
from ..formats.files import find_files
from ..formats.texts import STANDARD_INPUT, SUFFIXES, Text, read_texts, to_result
from ..pipeline import RelationExtractor
from ..training.corpus import make_example
from .options import GpuOption, ModelOption, ThresholdOption, load_pipeline

BATCH_SIZE = 64


def extract(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="FILE...",
            help='Text files, .jsonl files of {"text", "id"} objects, folders of both, or - for standard input.',
        ),
    ],
    model: ModelOption = None,
    threshold: ThresholdOption = None,
    n_process: Annotated[int, Option(min=1, help="How many processes to use.")] = 1,
    docred: Annotated[
        bool, Option("--docred", help="Read .spacy corpora with their entities, and print for DocRED's own scorer.")
    ] = False,
    gpu_id: GpuOption = -1,
) -> None:
    """Find the relations in texts, and print one line of JSON for each."""
    files = [
        file for path in paths for file in ([path] if path == STANDARD_INPUT or docred else find_files(path, SUFFIXES))
    ]
    nlp, extractor = load_pipeline(model, gpu_id, threshold)
    if docred:
        _print(_docred_predictions(files, nlp, extractor))
        return
    failures = 0

    def texts() -> Iterator[tuple[str, Text]]:
        nonlocal failures
        for item in (item for file in files for item in read_texts(file)):
            if isinstance(item, Text) and len(item.text) > nlp.max_length:
                item = ValueError(f"{item.id}: {len(item.text):,} characters are over the limit of {nlp.max_length:,}.")
            if isinstance(item, Text):
                yield item.text, item
            else:
                failures += 1
                tqdm.write(f"Error: {item}", file=sys.stderr)

    results = nlp.pipe(texts(), as_tuples=True, batch_size=BATCH_SIZE, n_process=n_process)
    for doc, source in tqdm(results, unit="doc", disable=sys.stdout.isatty() or None):
        _print(to_result(source, read_annotation(doc, extractor.key) or Annotation()))
    if failures:
        raise Exit(1)


def _docred_predictions(files: list[Path], nlp: Language, extractor: RelationExtractor) -> list[dict[str, Any]]:
    references = (doc for file in files for doc in read_docbin(file, nlp.vocab))
    docs = nlp.pipe(make_example(nlp, doc, gold_entities=True, key=extractor.key).predicted for doc in references)
    return [
        row for doc in docs for row in to_docred_predictions(doc, read_annotation(doc, extractor.key) or Annotation())
    ]


def _print(data: Any) -> None:
    sys.stdout.buffer.write(json.dumps(data, ensure_ascii=False).encode() + b"\n")
    sys.stdout.buffer.flush()
