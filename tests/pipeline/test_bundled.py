"""The bundled model as users meet it."""

import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import BORN, FILLER, ROOT, TEXT, marked, pipeline, run_python, stored, triples

from spacy_docrel import bundled
from spacy_docrel.models.predictor import programs_key
from spacy_docrel.training.corpus import make_example


def test_the_readme_example():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    code, printed = re.search(r"```python\n(.*?)```\s*```text\n(.*?)```", readme, re.DOTALL).groups()
    assert run_python("-c", code) == printed


def test_a_fact_across_sentences_cites_both(bundled_nlp):
    [relation] = bundled_nlp(TEXT)._.doc_relations.filter(label="place_of_birth")
    assert (relation.head.text, relation.kb_id, relation.tail.text) == ("Elena Varsany", "P19", "Budapest")
    assert [span.text for span in relation.evidence] == [
        "Elena Varsany works for Tervo Labs.",
        "She was born in Budapest.",
    ]
    assert [span.text for span in relation.head.mentions] == ["Elena Varsany", "Varsany"]


def test_a_coreference_chain_is_used(bundled_nlp):
    doc = bundled_nlp.make_doc(TEXT)
    doc.spans["coref_clusters_1"] = [doc[0:2], doc[7:8]]
    [relation] = bundled_nlp(doc)._.doc_relations.filter(label="place_of_birth")
    assert "She" in [span.text for span in relation.head.mentions]
    assert len(relation.evidence) == 2


@pytest.mark.parametrize("subject", ["Varsany", "She"])
def test_a_long_texts_subject_keeps_its_facts(bundled_nlp, subject):
    assert BORN in triples(bundled_nlp(f"Elena Varsany is a chemist. {FILLER * 150}{subject} was born in Budapest."))


def test_eight_bits_agree_with_float32(bundled_nlp):
    exact, fast = (nlp(TEXT)._.doc_relations for nlp in (pipeline(float32=True), bundled_nlp))
    assert [(r.head.text, r.label, r.tail.text) for r in exact] == [(r.head.text, r.label, r.tail.text) for r in fast]
    assert [r.score for r in fast] == pytest.approx([r.score for r in exact], abs=0.05)


def test_prediction_follows_the_weights_as_they_train(optimizer):
    nlp = pipeline()
    example = make_example(
        nlp, marked("[Ada Okafor|a|PER] was born in [Lyon|b|LOC].", facts="a P20 b"), gold_entities=True
    )
    assert nlp.evaluate([example])["rel_f"] == 0
    optimizer.learn_rate = 3e-4
    for _ in range(15):
        nlp.update([example], sgd=optimizer)
    assert nlp.evaluate([example])["rel_f"] == 1


def test_one_pipeline_serves_several_threads(bundled_nlp):
    texts = [FILLER * i + TEXT for i in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert list(map(stored, pool.map(pipeline(), texts))) == list(map(stored, bundled_nlp.pipe(texts)))


def test_pickling_and_a_bare_initialize_keep_the_weights(bundled_nlp):
    expected, nlp = stored(bundled_nlp(TEXT)), pipeline()
    nlp.initialize()
    assert stored(nlp(TEXT)) == stored(pickle.loads(pickle.dumps(nlp))(TEXT)) == expected


def test_the_bundle_is_small_and_compiled_for_this_release(bundled_nlp):
    assert bundled.WEIGHTS.stat().st_size < 30e6
    blueprint = bundled_nlp.get_pipe("doc_relations").model.shim.blueprint
    assert bundled.read_weights().programs["key"] == programs_key(blueprint), "Run scripts/compile_bundle.py."


def test_a_fact_scores_lower_on_derived_entities_than_on_the_same_ones_assigned(bundled_nlp):
    doc = bundled_nlp("Ada Okafor works for Kelso Marine.")
    [derived] = doc._.doc_relations
    doc._.doc_entities = doc._.doc_entities
    [assigned] = bundled_nlp(doc)._.doc_relations
    assert assigned.score - 0.1 < derived.score < assigned.score
