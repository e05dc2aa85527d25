from pathlib import Path
from typing import Annotated

from spacy.util import minibatch
from tqdm import tqdm
from typer import Argument, Option

from ..annotations import read_annotation, write_annotation
from ..formats.docbin import write_docbin
from ..training.completion import complete_labels
from .options import CorpusArgument, GpuOption, ModelOption, check_output, load_pipeline, read_examples


def complete(
    corpus: CorpusArgument,
    output: Annotated[Path, Argument(metavar="OUT.spacy", help="The corpus to write.")],
    model: ModelOption = None,
    threshold: Annotated[float, Option(min=0, max=1, help="The lowest score of a fact to add.")] = 0.05,
    gpu_id: GpuOption = -1,
) -> None:
    """Add a trained teacher's facts to a partly labelled corpus, as soft labels for training."""
    check_output(output, ".spacy", inputs=[corpus])
    nlp, teacher = load_pipeline(model, gpu_id, threshold)
    examples = read_examples(corpus, nlp, teacher, raw=False)
    batches = minibatch(tqdm([example.predicted for example in examples], unit="doc", disable=None), size=64)
    guesses = [guess for batch in batches for guess in teacher.predict(batch)]
    golds = [read_annotation(example.reference) or guess for example, guess in zip(examples, guesses, strict=True)]
    for example, completed in zip(examples, complete_labels(golds, [g.facts or () for g in guesses]), strict=True):
        write_annotation(example.reference, completed)
    write_docbin((example.reference for example in examples), output)
    print(f"Wrote {len(examples):,} completed documents to {output}.")
