"""The options that several commands share, and the pipeline that they describe."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import spacy
from spacy.language import Language
from spacy.training import Example
from typer import Argument, Option

from ..files.finding import find_files
from ..pipeline import RelationExtractor
from ..pipeline.base import Extractor
from ..training.corpus import Corpus

Component = TypeVar("Component", bound=Extractor[Any])

ModelOption = Annotated[str | None, Option(help="A pipeline's name or path. By default, the bundled model.")]
ThresholdOption = Annotated[float | None, Option(min=0, max=1, help="The lowest score to report.")]
GpuOption = Annotated[int, Option(help="The GPU to use, or -1 for the CPU.")]
RawOption = Annotated[bool, Option("--raw", help="Start from raw text instead of the gold entities.")]
CorpusArgument = Annotated[Path, Argument(help="A .spacy file from `convert`, or a folder of them.")]


def load_pipeline(model: str | None, gpu_id: int, threshold: float | None = None) -> tuple[Language, RelationExtractor]:
    """A pipeline and its relation component."""
    return load_extractor(RelationExtractor, model, gpu_id, threshold)


def load_extractor(
    kind: type[Component], model: str | None, gpu_id: int, threshold: float | None = None
) -> tuple[Language, Component]:
    """A pipeline and its last component of a kind. A stock one, such as en_core_web_sm, gains the bundled one."""
    nlp = spacy.blank("en") if model is None else spacy.load(model)
    if not any(isinstance(pipe, Extractor) for _, pipe in nlp.pipeline):
        nlp.add_pipe("doc_relations")
    found = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, kind)]
    if not found:
        raise ValueError("This pipeline finds tuples, and this command is for relations. Read doc._.doc_tuples.")
    if gpu_id >= 0:
        found[-1].move_to(f"cuda:{gpu_id}")
    if threshold is not None:
        found[-1].threshold = threshold
    return nlp, found[-1]


def read_examples(path: Path, nlp: Language, extractor: Extractor[Any], *, raw: bool) -> list[Example]:
    """A corpus's examples, annotated by the components that come before the extractor."""
    examples = list(Corpus(path, gold_entities=not raw, key=extractor.key)(nlp))
    with nlp.select_pipes(disable=nlp.pipe_names[nlp.pipe_names.index(extractor.name) :]):
        docs = list(nlp.pipe(example.predicted for example in examples))
    return [Example(doc, example.reference) for doc, example in zip(docs, examples, strict=True)]


def check_output(output: Path, *suffixes: str, inputs: Iterable[Path | None] = ()) -> None:
    """Before any work is done, so that a slip such as `--output *.txt` overwrites nothing.

    suffixes: those that it may have, if not any. inputs: files, or folders of .spacy files.
    """
    if suffixes and (output.suffix not in suffixes or output.is_dir()):
        raise ValueError(f"An output is a file whose name must end in {' or '.join(suffixes)}, but got {output}.")
    groups = (find_files(path, [".spacy"]) if path.is_dir() else [path] for path in inputs if path)
    if output.resolve() in {file.resolve() for files in groups for file in files}:
        raise ValueError(f"The output {output} would overwrite an input, or another output.")
