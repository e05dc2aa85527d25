import pytest
import spacy
from support import examples_for, small_pipeline


def test_a_papers_model_predicts_on_a_compiled_encoder(tiny_transformer, tmp_path):
    encoder = {"@architectures": "spacy_docrel.TransformerEncoder.v1", "name": tiny_transformer}
    nlp, exact, _ = small_pipeline("GAIN", encoder, tagger=True)
    nlp.to_disk(tmp_path)
    fast = spacy.load(tmp_path, config={"components.doc_relations.float32": False}).get_pipe("doc_relations")

    docs = [example.predicted for example in examples_for(nlp)] + [nlp.make_doc("Ada Okafor left Kelso Marine.")]
    for ours, theirs in zip(fast.predict(docs, threshold=0), exact.predict(docs, threshold=0), strict=True):
        assert ours.entities == theirs.entities
        assert [fact.score for fact in ours.facts] == pytest.approx([fact.score for fact in theirs.facts], abs=1e-3)
    assert set(fast.model.shim.weights.programs["stages"]) == {"read_pieces", "tag_words"}
