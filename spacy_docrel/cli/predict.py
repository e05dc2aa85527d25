from pathlib import Path
from typing import Annotated

from typer import Argument

from ..files.writing import write_json
from ..formats.docred import to_docred_predictions
from .options import CorpusArgument, GpuOption, ModelOption, ThresholdOption, check_output, load_pipeline, read_examples


def predict(
    corpus: CorpusArgument,
    output: Annotated[Path, Argument(metavar="OUT.json", help="The file to write.")],
    model: ModelOption = None,
    threshold: ThresholdOption = None,
    gpu_id: GpuOption = -1,
) -> None:
    """Predict the facts between a corpus's own entities, in the form that DocRED's official scorer reads."""
    check_output(output, ".json")
    nlp, extractor = load_pipeline(model, gpu_id, threshold)
    docs = [example.predicted for example in read_examples(corpus, nlp, extractor, raw=False)]
    rows = [row for rows in map(to_docred_predictions, docs, extractor.predict(docs)) for row in rows]
    write_json(output, rows)
    print(f"Wrote {len(rows):,} facts to {output}.")
