from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..files.writing import drafted_folder
from ..pipeline import RelationExtractor
from ..pipeline.base import Extractor
from .options import CorpusArgument, GpuOption, ModelOption, RawOption, load_extractor, read_examples


def tune(
    corpus: CorpusArgument,
    output: Annotated[Path, Argument(help="The folder to save the tuned pipeline in. It may be the model's own.")],
    model: ModelOption = None,
    precision: Annotated[float | None, Option(help="A wanted precision, such as 0.9. By default, the best F1.")] = None,
    raw: RawOption = False,
    gpu_id: GpuOption = -1,
) -> None:
    """Calibrate a pipeline's scores and choose its threshold, on documents that it was not trained on."""
    nlp, extractor = load_extractor(Extractor, model, gpu_id)
    examples = read_examples(corpus, nlp, extractor, raw=raw)
    extractor.threshold = None
    if isinstance(extractor, RelationExtractor):
        threshold = extractor.tune(examples, precision=precision)
    elif precision is None:
        threshold = extractor.tune(examples)
        nlp.get_pipe_config(extractor.name)["saliency_threshold"] = None
    else:
        raise ValueError("--precision is for relations. The thresholds for tuples are tuned for F1.")
    nlp.get_pipe_config(extractor.name)["threshold"] = None  # A setting would hide the tuned value.
    with drafted_folder(output) as draft:
        nlp.to_disk(draft)
    print(f"Saved the pipeline to {output}, with a threshold of {threshold:.3f}.")
