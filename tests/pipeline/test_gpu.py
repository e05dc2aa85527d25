import pytest
import spacy
import torch
from support import ARCHITECTURES, run_python, small_pipeline, triples

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

TEXTS = ["Elena Varsany was born in Budapest.", "", "Ben Marsh works for Tervo Labs. He lives in Oslo. " * 80]


def test_the_device_setting_gives_the_cpus_facts(bundled_nlp):
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("doc_relations", config={"device": "cuda"})
    assert list(map(triples, nlp.pipe(TEXTS))) == list(map(triples, bundled_nlp.pipe(TEXTS)))
    assert all(parameter.is_cuda for parameter in pipe.model.network.parameters())


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_training(architecture, optimizer):
    nlp, pipe, examples = small_pipeline(architecture, count=5)
    pipe.move_to("cuda")
    for _ in range(200):
        nlp.update(examples, sgd=optimizer)
    assert nlp.evaluate(examples)["rel_f"] == 1


def test_require_gpu():
    pytest.importorskip("cupy")
    program = (
        "import spacy; spacy.require_gpu(); nlp = spacy.blank('en'); pipe = nlp.add_pipe('doc_relations');"
        f"print(len(nlp({TEXTS[0]!r})._.doc_relations) > 0, next(pipe.model.network.parameters()).is_cuda)"
    )
    assert run_python("-c", program).split() == ["True", "True"]
