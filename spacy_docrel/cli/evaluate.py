from pathlib import Path
from typing import Annotated, Any

from typer import Option
from wasabi import table

from ..formats import read_docbin
from ..formats.files import write_json
from ..scoring import collect_seen_facts
from .options import CorpusArgument, GpuOption, ModelOption, RawOption, ThresholdOption, load_pipeline, read_examples

NAMES = {
    "rel_p": "Precision",
    "rel_r": "Recall",
    "rel_f": "F1",
    "rel_ign_f": "Ign F1",
    "rel_auc": "AUC",
    "rel_ign_auc": "Ign AUC",
    "rel_intra_f": "Intra-sentence F1",
    "rel_inter_f": "Inter-sentence F1",
    "rel_evidence_f": "Evidence F1",
    "rel_labelled_evidence_f": "Evidence F1, where labelled",
    "rel_calibration_error": "Calibration error",
    "rel_mention_f": "Mention F1",
    "rel_unreachable": "Facts whose entities were missed",
}


def evaluate(
    corpus: CorpusArgument,
    model: ModelOption = None,
    raw: RawOption = False,
    train: Annotated[Path | None, Option(help="The training corpus, for Ign F1 and Ign AUC.")] = None,
    threshold: ThresholdOption = None,
    output: Annotated[Path | None, Option(help="Write the scores to this JSON file.")] = None,
    gpu_id: GpuOption = -1,
) -> None:
    """Score a pipeline's relations against a corpus."""
    nlp, extractor = load_pipeline(model, gpu_id, threshold)
    seen = None if train is None else collect_seen_facts(read_docbin(train, nlp.vocab))
    examples = read_examples(corpus, nlp, extractor, raw=raw)
    extractor.rank(examples)
    scores = extractor.score(examples, threshold=extractor.threshold, seen=seen)
    if output is not None:
        write_json(output, scores)
    print(
        table([(name, f"{100 * scores[key]:.1f}") for key, name in NAMES.items() if key in scores], aligns=("l", "r"))
    )
    print(
        _breakdown("Sentences apart", dict(sorted(scores["rel_per_distance"].items(), key=lambda row: row[0].zfill(4))))
    )
    print(_breakdown("Label", scores["rel_per_type"]))


def _breakdown(title: str, rows: dict[str, Any]) -> str:
    cells = [(name, *(f"{100 * row[key]:.1f}" for key in "prf")) for name, row in rows.items()]
    return table(cells, header=(title, "P", "R", "F1"), divider=True, aligns=("l", "r", "r", "r"), max_col=60)
