from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from typer import Option
from wasabi import table

from ..files.writing import write_atomically, write_json
from ..formats import read_docbin
from ..pipeline import RelationExtractor, TupleExtractor
from ..pipeline.base import Extractor
from ..scoring import collect_seen_facts
from ..scoring.conversation import conversational_f1
from ..scoring.outcomes import compare
from ..viz import render_evaluation
from .options import (
    CorpusArgument,
    GpuOption,
    ModelOption,
    RawOption,
    ThresholdOption,
    check_output,
    load_extractor,
    read_examples,
)

NAMES = {
    "rel_p": "Precision",
    "rel_r": "Recall",
    "rel_f": "F1",
    "rel_macro_f": "Macro F1",
    "rel_conversational_f": "Conversational F1",
    "rel_ign_f": "Ign F1",
    "rel_auc": "AUC",
    "rel_ign_auc": "Ign AUC",
    **{f"rel_p_at_{count}": f"Precision at {count}" for count in (100, 200, 300)},
    "rel_intra_f": "Intra-sentence F1",
    "rel_inter_f": "Inter-sentence F1",
    "rel_evidence_f": "Evidence F1",
    "rel_labelled_evidence_f": "Evidence F1, where labelled",
    "rel_evidence_mass": "Sentence weight on the evidence",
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
    html: Annotated[
        Path | None,
        Option(
            metavar="PAGE.html", help="Write a page with the precision-recall curve and the wrong and missed facts."
        ),
    ] = None,
    conversational: Annotated[
        bool, Option("--conversational", help="Add DialogRE's F1c, which predicts anew after every turn.")
    ] = False,
    gpu_id: GpuOption = -1,
) -> None:
    """Score a pipeline's relations or tuples against a corpus."""
    if html is not None:
        check_output(html, ".html", ".htm")
    if output is not None:
        check_output(output, inputs=[corpus, train, html])
    nlp, extractor = load_extractor(Extractor, model, gpu_id, threshold)
    if isinstance(extractor, TupleExtractor):
        if train or html or conversational:
            raise ValueError("--train, --html and --conversational are for relations, and this pipeline finds tuples.")
        _report_settings(extractor.score_settings(read_examples(corpus, nlp, extractor, raw=raw)), output)
        return
    assert isinstance(extractor, RelationExtractor)
    seen = None if train is None else collect_seen_facts(read_docbin(train, nlp.vocab))
    examples = read_examples(corpus, nlp, extractor, raw=raw)
    extractor.rank(examples)
    gold = compare(examples, extractor.key).gold
    scores = extractor.score(examples, threshold=extractor.threshold, seen=seen)
    if conversational:
        scores["rel_conversational_f"] = conversational_f1(examples, extractor.predict, extractor.key)
    if output is not None:
        write_json(output, scores)
    if html is not None:
        write_atomically(html, render_evaluation(examples, extractor.key, extractor.threshold).encode())
    print(
        table([(name, f"{100 * scores[key]:.1f}") for key, name in NAMES.items() if key in scores], aligns=("l", "r"))
    )
    by_distance = dict(sorted(scores["rel_per_distance"].items(), key=lambda row: row[0].zfill(4)))
    print(_breakdown("Sentences apart", by_distance, Counter(str(fact.distance).lower() for fact in gold)))
    support = Counter(fact.label for fact in gold)
    by_label = dict(sorted(scores["rel_per_type"].items(), key=lambda row: -support[row[0]]))
    print(_breakdown("Label", by_label, support))


def _report_settings(settings: dict[str, dict[str, dict[str, float]]], output: Path | None) -> None:
    if output is not None:
        write_json(output, settings)
    cells = [
        (setting.replace("_", " ").capitalize(), stage, *(f"{100 * row[key]:.1f}" for key in "prf"))
        for setting, stages in settings.items()
        for stage, row in stages.items()
    ]
    print(table(cells, header=("Setting", "Stage", "P", "R", "F1"), divider=True, aligns=(*"ll", *"rrr")))


def _breakdown(title: str, rows: dict[str, Any], support: Counter[str]) -> str:
    """support: how many gold facts each row has."""
    cells = [(name, *(f"{100 * row[key]:.1f}" for key in "prf"), f"{support[name]:,}") for name, row in rows.items()]
    return table(cells, header=(title, "P", "R", "F1", "Support"), divider=True, aligns=("l", *"rrrr"), max_col=60)
