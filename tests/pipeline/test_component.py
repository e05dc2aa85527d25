"""The component's contract with spaCy, on small untrained models."""

import pickle

import pytest
import spacy
import torch
from papers import found, report
from spacy.training import Example
from support import ROOT, examples_for, marked, model_config, small_pipeline, stored, with_ents

from spacy_docrel.training.corpus import make_example


def test_an_untrained_architecture_says_what_to_do(tmp_path):
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("doc_relations", config={"model": model_config("GAIN")})
    assert pipe.labels == ()
    nlp.to_disk(tmp_path)
    with pytest.raises(ValueError, match="Train it with"):
        spacy.load(tmp_path)("Ada left Acme.")


def test_a_model_without_a_tagger_needs_entities():
    with pytest.raises(ValueError, match="no mention tagger"):
        small_pipeline("EoG")[0]("Ada left Acme.")


def test_a_new_label_must_be_added(optimizer):
    nlp, pipe, _ = small_pipeline()
    example = make_example(nlp, marked("[Ada|a|PER] left [Acme|b|ORG].", facts="a quit b"), gold_entities=True)
    with pytest.raises(ValueError, match="Unknown relation label 'quit'"):
        nlp.update([example], sgd=optimizer)
    assert (pipe.add_label("quit"), pipe.add_label("quit")) == (1, 0)
    for _ in range(60):
        nlp.update([example], sgd=optimizer)
    assert nlp.evaluate([example])["rel_per_type"] == {"quit": {"p": 1, "r": 1, "f": 1}}
    assert pipe.from_bytes(pipe.to_bytes()).model.network.schema.labels == ("based_in", "born_in", "works_for", "quit")


def test_loading_forgets_what_was_tuned_before():
    pipe = small_pipeline()[1]
    untuned = pipe.to_bytes()
    pipe.cfg["threshold"] = 0.9
    assert pipe.from_bytes(untuned).threshold == 0.5


def test_evidence_is_sensible_without_training():
    doc = marked("[Ada|a|PER] left.", "It rained.", "[Ben|b|PER] met [Cy|c|PER].", "[Ben|b|PER] left.")
    [annotation] = small_pipeline()[1].predict([doc], threshold=0)
    cited = {(fact.head, fact.tail): [doc.text[a:b] for a, b in fact.evidence] for fact in annotation.facts}
    assert (cited[0, 1], cited[1, 2]) == (["Ada left.", "Ben met Cy."], ["Ben met Cy."])


def test_training_copes_with_empty_and_differently_tokenised_documents(optimizer):
    nlp, _, _ = small_pipeline()
    references = [
        marked("A [U.S|a|LOC].-[based|b|ORG] firm.", facts="b based_in a"),
        marked("Nothing here."),
        nlp.make_doc(""),
    ]
    references[-1]._.doc_entities = []
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in references]
    assert len(examples[0].predicted) != len(examples[0].reference)
    assert 0 < nlp.update(examples, sgd=optimizer)["doc_relations"] < float("inf")


def test_assigned_entities_stay_and_derived_ones_are_derived_again():
    nlp, _, _ = small_pipeline()
    doc = nlp(with_ents("Ada met Ben and Cy.", ("Ada", "PER"), ("Ben", "PER")))
    doc.ents = doc.ents[:1]
    assert [entity.text for entity in nlp(doc)._.doc_entities] == ["Ada"]
    doc._.doc_entities = [[doc[4:5], doc[2:3]]]
    assert [len(entity.mentions) for entity in nlp(doc)._.doc_entities] == [2]


def test_two_components_keep_separate_results():
    nlp = spacy.blank("en")
    nlp.add_pipe("doc_relations", config={"model": model_config(), "threshold": 1.0})
    nlp.add_pipe("doc_relations", "other", config={"model": model_config("EoG"), "threshold": 0.0, "key": "other"})
    nlp.initialize(lambda: examples_for(nlp))
    doc = nlp(with_ents("Ada met Ben.", ("Ada", "PER"), ("Ben", "PER")))
    assert (len(doc._.doc_relations), len(doc._.other_relations)) == (0, 6)
    assert doc[0:1]._.other_entity.text == "Ada"


def test_settings_apply_when_loading_and_tuning_is_saved(tmp_path, optimizer):
    nlp, pipe, examples = small_pipeline()
    for _ in range(25):
        nlp.update(examples, sgd=optimizer)
    threshold = pipe.tune(examples_for(nlp))
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path).get_pipe("doc_relations")
    assert loaded.threshold == pytest.approx(threshold) != 0.5
    assert loaded.calibration == pytest.approx(pipe.calibration) != (1, 0)

    settings = {"threshold": 0.0, "labels": ["born_in"], "mentions": "ents", "coreference": False, "device": "cpu"}
    loaded = spacy.load(tmp_path, config={"components": {"doc_relations": settings}})
    assert [r.label for r in loaded(with_ents("Ada met Ben.", ("Ada", "PER"), ("Ben", "PER")))._.doc_relations] == [
        "born_in"
    ] * 2


def test_a_trained_pipeline_pickles(optimizer):
    nlp, pipe, examples = small_pipeline()
    nlp.update(examples, sgd=optimizer)
    pipe.threshold = 0.0
    copy = pickle.loads(pickle.dumps(nlp))
    assert stored(copy(examples_for(copy)[0].predicted)) == stored(nlp(examples[0].predicted))


def test_a_pipeline_of_format_1_still_opens():
    nlp = spacy.load(ROOT / "tests/data/format_1/pipeline")
    assert nlp.evaluate(examples_for(nlp, 5))["rel_f"] == 1


def test_pipelines_of_format_2_still_open():
    nlp = spacy.load(ROOT / "tests/data/format_2/relations")
    pipe = nlp.get_pipe("doc_relations")
    assert nlp.evaluate(examples_for(nlp, 5))["rel_f"] == 1
    assert pipe.schema.scheme.single_label and pipe.constraints.one_object == {"born_in"}
    doc = spacy.load(ROOT / "tests/data/format_2/tuples")(report(0).text)
    assert found(doc) == [{"drug": "Alvanib", "gene": "KRT", "mutation": "E545Q"}]


@pytest.mark.parametrize(
    ("setting", "message"), [({"threshold": 50}, "from 0 to 1"), ({"device": "gpu"}, "device 'gpu'")]
)
def test_bad_settings_are_refused_at_once(setting, message):
    with pytest.raises(ValueError, match=message):
        spacy.blank("en").add_pipe("doc_relations", config=setting)


def test_predicting_leaves_torchs_threads_as_they_were():
    nlp, _, examples = small_pipeline()
    before = torch.get_num_threads()
    list(nlp.pipe(example.predicted for example in examples))
    assert torch.get_num_threads() == before


def test_another_components_corpus_is_not_scored_and_not_refused():
    nlp, _, _ = small_pipeline()
    for reference in with_ents("Ada met Ben.", ("Ada", "PER")), report(0):
        with pytest.warns(UserWarning, match="not scored"):
            assert "rel_f" not in nlp.evaluate([Example(nlp.make_doc(reference.text), reference)])
