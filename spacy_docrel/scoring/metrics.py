import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from spacy.training import Example
from spacy.util import registry

from ..annotations import DEFAULT_KEY
from .calibration import calibration_error
from .outcomes import Gold, Outcomes, Predicted, SeenFacts, compare, is_for_others
from .ranking import Ranking


@registry.scorers("spacy_docrel.RelationScorer.v1")
def make_scorer() -> Callable[..., dict[str, Any]]:
    return score_relations


def score_relations(
    examples: Iterable[Example],
    *,
    key: str = DEFAULT_KEY,
    threshold: float | None = None,
    seen: SeenFacts | None = None,
    **_: Any,
) -> dict[str, Any]:
    """DocRED's metrics, each from 0 to 1.

    threshold: pass this if the predictions include facts below it. They then give the AUC, and count nowhere else.
    seen: the training set's facts, for the Ign metrics.
    """
    examples = list(examples)
    if is_for_others(examples, key, "facts"):
        warnings.warn("No document has gold relations, so those are not scored.", stacklevel=1)
        return {}
    outcomes = compare(examples, key, seen or frozenset())
    gold, predicted = outcomes.gold, [fact for fact in outcomes.predicted if fact.score >= (threshold or 0)]
    correct = sum(fact.gold is not None for fact in predicted)
    overall = prf(correct, len(predicted), len(gold))
    by_place = _sliced(predicted, gold, lambda fact: "intra" if fact.distance == 0 else "inter")
    shared, cited = sum(fact.shared_evidence for fact in predicted), sum(fact.evidence for fact in gold)
    judged = [fact for fact in predicted if fact.gold is None or fact.gold.evidence]
    explained = [fact for fact in judged if fact.gold is not None]
    by_label, gold_labels = _sliced(predicted, gold, lambda fact: fact.label), {fact.label for fact in gold}
    scores: dict[str, Any] = {
        **{f"rel_{name}": value for name, value in overall.items()},
        **{f"rel_{place}_f": by_place.get(place, {"f": 0.0})["f"] for place in ("intra", "inter")},
        "rel_evidence_f": prf(shared, sum(fact.evidence for fact in predicted), cited)["f"],
        "rel_labelled_evidence_f": prf(shared, sum(fact.evidence for fact in judged), cited)["f"],
        "rel_evidence_mass": ratio(sum(fact.evidence_mass for fact in explained), len(explained)),
        "rel_macro_f": ratio(sum(by_label[label]["f"] for label in gold_labels), len(gold_labels)),
        "rel_mention_f": prf(*outcomes.mentions)["f"],
        "rel_unreachable": ratio(sum(not fact.reachable for fact in gold), len(gold)),
        "rel_per_type": by_label,
        "rel_per_distance": _sliced(
            predicted, gold, lambda fact: "none" if fact.distance is None else str(fact.distance)
        ),
    }
    if seen is not None:
        familiar = sum(fact.seen for fact in predicted)
        scores["rel_ign_f"] = harmonic(ratio(correct - familiar, len(predicted) - familiar), overall["r"])
    if threshold is not None:
        scores |= _ranking_scores(outcomes, ign=seen is not None)
    return scores


def _ranking_scores(outcomes: Outcomes, *, ign: bool) -> dict[str, float]:
    ranking = Ranking(outcomes.predicted, len(outcomes.gold))
    return {
        "rel_auc": ranking.area(ranking.precision),
        **({"rel_ign_auc": ranking.area(ranking.ign_precision)} if ign else {}),
        **{f"rel_p_at_{n}": float(ranking.precision[n - 1]) for n in (100, 200, 300) if n <= len(ranking.precision)},
        "rel_calibration_error": calibration_error(outcomes.predicted),
    }


def _sliced(
    predicted: list[Predicted], gold: list[Gold], slice_of: Callable[[Predicted | Gold], str]
) -> dict[str, dict[str, float]]:
    correct = Counter(slice_of(fact) for fact in predicted if fact.gold is not None)
    ours, theirs = Counter(map(slice_of, predicted)), Counter(map(slice_of, gold))
    return {name: prf(correct[name], ours[name], theirs[name]) for name, _ in (theirs | ours).most_common()}


def prf(correct: int, predicted: int, gold: int) -> dict[str, float]:
    precision, recall = ratio(correct, predicted), ratio(correct, gold)
    return {"p": precision, "r": recall, "f": harmonic(precision, recall)}


def harmonic(precision: float, recall: float) -> float:
    return ratio(2 * precision * recall, precision + recall)


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
