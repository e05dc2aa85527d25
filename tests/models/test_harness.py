"""What every architecture must do, on every encoder."""

from dataclasses import replace

import numpy as np
import pytest
import spacy
from support import ARCHITECTURES, BILSTM, examples_for, small_pipeline, stored

from spacy_docrel.annotations import read_annotation, write_annotation

VARIANTS = [
    ("GAIN", {"mention_graph": False}),
    ("GAIN", {"path_reasoning": False}),
    ("GAIN", {"document_node": False}),
    ("GAIN", {"max_hops": 3, "aggregation": "sum"}),
    ("EoG", {"variant": "Full", "average_walks": True}),
    ("EoG", {"variant": "NoInf"}),
    ("EoG", {"variant": "Sent", "normalise": True, "feature_width": 4}),
    ("EoG", {"edges": ["ES", "SS_direct"]}),
    ("EoG", {"kind_width": 0, "distance_width": 0, "mention_context": False}),
    ("GCNN", {"pair_positions": False, "group_width": 8}),
    ("GCNN", {"gate": True, "edges": ["adjacent_word", "coreference"]}),
    ("GCNN", {"blocks": 0}),
    ("LSR", {"classifier": "paper", "path_nodes": False}),
    ("LSR", {"induction": False, "sublayers": [1], "group_width": 8}),
    ("GEDA", {"graph": False, "pair_features": False, "duality_weight": 0.0, "evidence_weight": 0.0}),
    ("Bilinear", {"context_aware": True, "evidence": "heuristic"}),
    ("Bilinear", {"type_width": 0, "number_width": 0, "distance_width": 0, "evidence": "shared"}),
    ("GDPNet", {"sublayers": []}),
    ("GDPNet", {"arguments": "mask_names", "sublayers": [2, 3], "gaussian_stages": 1, "views": 2, "dtw_weight": 0.001}),
    ("GDPNet", {"arguments": "markers_types", "gaussian_stages": 0, "views": 1, "ratio": 1.0}),
    ("GDPNet", {"arguments": "roles", "dtw_weight": 0.001}),
    ("GDPNet", {"arguments": "roles", "sublayers": []}),
    ("BagAttention", {"variant": "ACNN"}),
]
ENCODERS = ["bilstm", "transformer", "markers", "lstm", "cnn", "tok2vec"]
# Every architecture learns on one encoder, and one architecture on every encoder.
MAIN = [(name, "bilstm", {}) for name in ARCHITECTURES] + [("Hybrid", encoder, {}) for encoder in ENCODERS[1:]]
ALL = [(name, encoder, {}) for name in ARCHITECTURES for encoder in ENCODERS]
ALL = [case for case in ALL if case[:2] not in [("GDPNet", "tok2vec"), ("GDPNet", "markers")]]
ALL += [(architecture, "bilstm", settings) for architecture, settings in VARIANTS]


def describe(case):
    return "-".join([*case[:2], *(f"{name}={value}" for name, value in case[2].items())])


@pytest.fixture
def pipeline(request, tiny_transformer):
    architecture, encoder, settings = request.param
    encoders = {
        "transformer": {
            "@architectures": "spacy_docrel.TransformerEncoder.v1",
            "name": tiny_transformer,
            "dropout": 0.0,
            "train_embeddings": True,
        },
        "bilstm": BILSTM,
        "cnn": {
            "@architectures": "spacy_docrel.CNNEncoder.v1",
            "width": 16,
            "hidden_width": 32,
            "rows": 2000,
            "dropout": 0.0,
        },
        "tok2vec": {
            "@architectures": "spacy_docrel.Tok2VecEncoder.v1",
            "width": 32,
            "tok2vec": {
                "@architectures": "spacy.HashEmbedCNN.v2",
                "pretrained_vectors": None,
                "width": 32,
                "depth": 1,
                "embed_size": 500,
                "window_size": 1,
                "maxout_pieces": 2,
                "subword_features": False,
            },
        },
    }
    encoders["markers"] = encoders["transformer"] | {"markers": True, "lstm_width": 16}
    encoders["lstm"] = BILSTM | {"bidirectional": False, "hidden_width": 32}
    return small_pipeline(architecture, encoders[encoder], count=5, **{"tagger": True} | settings)


@pytest.mark.parametrize("pipeline", MAIN, indirect=True, ids=describe)
def test_overfits_five_documents_then_saves_and_loads(pipeline, optimizer, tmp_path):
    nlp, _, examples = pipeline
    for _ in range(30):
        for _ in range(10):
            nlp.update(examples, sgd=optimizer)
        scores = nlp.evaluate(examples)
        if scores["rel_f"] == scores["rel_evidence_f"] == 1:
            break
    assert scores["rel_f"] == scores["rel_evidence_f"] == 1

    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    before, after = ([stored(p(example.predicted)) for example in examples_for(p, 5)] for p in (nlp, loaded))
    assert before == after


@pytest.mark.parametrize("pipeline", ALL, indirect=True, ids=describe)
def test_gradients_reach_every_parameter(pipeline):
    _, pipe, examples = pipeline
    partial = examples[0].reference
    write_annotation(partial, replace(read_annotation(partial), complete=False))
    pipe.update(examples)
    parameters = pipe.model.network.named_parameters()
    assert [name for name, p in parameters if p.grad is None or not p.grad.any() or not p.grad.isfinite().all()] == []
    assert all(node.get_grad(name).any() for node in pipe.model.walk() for name in node.param_names)


@pytest.mark.parametrize("pipeline", ALL, indirect=True, ids=describe)
def test_a_padded_batch_equals_single_documents(pipeline, monkeypatch):
    _, pipe, examples = pipeline
    docs = [example.predicted for example in examples]

    def run():
        np.random.seed(0)  # The same negative pairs each time.
        facts = [fact for annotation in pipe.predict(docs, threshold=0) for fact in annotation.facts]
        return facts, pipe.update(examples)["doc_relations"]

    single, single_loss = run()
    # As on a GPU.
    monkeypatch.setattr(type(pipe.model), "_groups", lambda self, sizes, *budgets: [list(range(len(sizes)))])
    batched, batched_loss = run()
    assert [fact._replace(score=0, weights=()) for fact in batched] == [
        fact._replace(score=0, weights=()) for fact in single
    ]
    np.testing.assert_allclose([fact.score for fact in batched], [fact.score for fact in single], atol=1.1e-4)
    assert batched_loss == pytest.approx(single_loss, rel=1e-4)
