from dataclasses import replace

import numpy as np
import pytest
from spacy.training import Example
from support import marked

from spacy_docrel.annotations import EntityRecord, Fact, Mention, read_annotation, write_annotation
from spacy_docrel.scoring import collect_seen_facts, score_relations
from spacy_docrel.scoring.calibration import Calibration
from spacy_docrel.scoring.outcomes import compare
from spacy_docrel.scoring.ranking import Ranking

SENTENCES = "[Ada|a|PER] met [Ben|b|PER].", "[Cy|c|PER] left.", "[Di|d|PER] stayed."


def change(doc, **changes):
    write_annotation(doc, replace(read_annotation(doc), **changes))


def example(predicted, gold):
    return Example(marked(*SENTENCES, facts=predicted), marked(*SENTENCES, facts=gold))


def ranked(*scored, gold):
    case = example("", gold)
    change(case.predicted, facts=tuple(Fact(0, label, 1, score=score) for label, score in scored))
    return case


def facts(labels):
    return "; ".join(f"a r{label} b" for label in labels)


def test_f1_and_ign_f1():
    case = example(facts([0, 1, 2, 3, 4, 5, 98, 99]), facts(range(10)))
    training = marked("[Ben|x|PER] knows [Ada|y|PER], or [Okafor|y|PER].", facts="y r0 x; y r1 x; y r99 x; x r2 y")
    scores = score_relations([case], seen=collect_seen_facts([training]))
    assert (scores["rel_f"], scores["rel_ign_f"]) == pytest.approx((0.6667, 0.6316), abs=1e-4)
    assert score_relations([case], seen=frozenset())["rel_ign_f"] == scores["rel_f"]


def test_duplicates_change_nothing():
    case = example("a r b; b r a", "a r b; a r c")
    before = score_relations([case])
    change(case.predicted, facts=read_annotation(case.predicted).facts * 2)
    assert score_relations([case]) == before
    assert before["rel_f"] == 0.5


def test_slices():
    scores = score_relations([example("a r b; a s c; b s d", "a r b; a s c; a s d; c s d")])
    assert (scores["rel_intra_f"], scores["rel_inter_f"]) == pytest.approx((1, 0.4))
    assert {key: row["f"] for key, row in scores["rel_per_distance"].items()} == pytest.approx(
        {"0": 1, "1": 2 / 3, "2": 0}
    )
    assert scores["rel_per_type"]["s"] == pytest.approx({"p": 1 / 2, "r": 1 / 3, "f": 0.4})


def test_auc_counts_facts_below_the_threshold_and_f1_does_not():
    case = ranked(("r0", 0.9), ("wrong", 0.6), ("r1", 0.3), gold=facts([0, 1]))
    scores = score_relations([case], threshold=0.7, seen=frozenset({("Ada", "r0", "Ben")}))
    assert (scores["rel_auc"], scores["rel_ign_auc"]) == pytest.approx((0.2917, 0.125), abs=1e-4)
    assert (scores["rel_p"], scores["rel_r"]) == (1, 0.5)
    assert scores["rel_calibration_error"] == pytest.approx((0.1 + 0.6 + 0.7) / 3)


def test_evidence():
    scores = score_relations([example("a r b 0,1; a s b 0; a wrong b 2", "a r b 0,2; a s b; a missed b 1")])
    assert scores["rel_evidence_f"] == pytest.approx(2 * 1 / (4 + 3))
    assert scores["rel_labelled_evidence_f"] == pytest.approx(2 * 1 / (3 + 3))


def test_missed_and_unmentioned_entities_count_as_misses():
    case = example("a r b; a r c", "a r b; a r c")
    gold = read_annotation(case.reference)
    ada, ben, cy, di = gold.entities
    change(
        case.reference,
        entities=(*gold.entities, EntityRecord("Nobody", "PER", ())),
        facts=(*gold.facts, Fact(0, "r", 4)),
    )
    change(case.predicted, entities=(ada, ben, cy._replace(mentions=(*cy.mentions, Mention(4, 7))), di))
    scores = score_relations([case])
    assert (scores["rel_p"], scores["rel_r"], scores["rel_unreachable"]) == pytest.approx((1 / 2, 1 / 3, 2 / 3))


def test_unlabelled_pairs_are_not_judged():
    case = example("a r b; a r c", "a r b")
    change(case.reference, labelled_pairs=((0, 1),))
    assert score_relations([case])["rel_f"] == 1


def test_documents_without_labels_are_refused():
    case = example("a r b", "")
    case.reference._.doc_relations = None
    with pytest.raises(ValueError, match="nothing to score"):
        score_relations([case])


def test_thresholds_cut_only_between_different_scores():
    case = ranked(("r0", 0.9), ("r1", 0.5), ("wrong", 0.5), ("bad", 0.1), gold=facts([0, 1]))
    ranking = Ranking(compare([case], "doc").predicted, 2)
    assert (ranking.threshold(), ranking.threshold(precision=0.9)) == pytest.approx((0.3, 0.7))
    with pytest.raises(ValueError, match=r"highest is 0\.500"):
        Ranking(compare([ranked(("bad", 0.9), ("r0", 0.5), gold=facts([0]))], "doc").predicted, 1).threshold(0.9)


def test_calibration_recovers_the_true_scale():
    random = np.random.default_rng(0)
    margins, true = random.normal(0, 3, 20_000), Calibration(0.5, -1.0)
    assert Calibration.fit(margins, random.random(20_000) < true.scores(margins)) == pytest.approx(true, abs=0.05)
