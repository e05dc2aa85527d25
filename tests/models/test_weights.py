import pytest
import safetensors.torch
import torch
from support import small_pipeline
from thinc.api import Adam

from spacy_docrel.models import Schema
from spacy_docrel.models.weights import Weights, inherit


@pytest.fixture
def shim():
    return small_pipeline()[1].model.shim


def test_eight_bits_are_smaller_and_close(shim):
    small = shim.weights.to_bytes(eight_bits=True)
    assert len(small) < len(shim.to_bytes()) - 2.5 * shim.network.encoder.table.weight.numel()
    torch.testing.assert_close(Weights.from_bytes(small).tensors, shim.network.state_dict(), atol=6e-3, rtol=0)


def test_other_settings_and_newer_formats_are_refused(shim):
    with pytest.raises(ValueError, match="other settings"):
        shim.weights.build(small_pipeline(walks=1)[1].model.shim.blueprint)
    newer = safetensors.torch.load(shim.to_bytes()) | {"version": torch.tensor(99)}
    with pytest.raises(ValueError, match="Upgrade"):
        Weights.from_bytes(safetensors.torch.save(newer))
    with pytest.raises(ValueError, match="damaged or incomplete"):
        Weights.from_bytes(shim.to_bytes()[:-100])


def test_inherited_rows_follow_their_names(shim):
    parent = shim.network
    assert (parent.schema.labels, parent.schema.types) == (("based_in", "born_in", "works_for"), ("LOC", "ORG", "PER"))
    child = inherit(parent, shim.blueprint, Schema(("works_for", "new"), ("", ""), ("PERSON",)))
    assert torch.equal(child.scorer.output.weight[:2], parent.scorer.output.weight[[0, 3]])
    assert torch.equal(child.scorer.type_embedding.weight, parent.scorer.type_embedding.weight[[0, 3]])
    assert torch.equal(child.scorer.value.weight, parent.scorer.value.weight)


def test_the_encoder_has_its_own_learning_rate(tiny_transformer, optimizer):
    encoder = {"@architectures": "spacy_docrel.TransformerEncoder.v1", "name": tiny_transformer, "rate_scale": 0.1}
    nlp, pipe, examples = small_pipeline(encoder=encoder)
    weights = pipe.model.network.encoder.case_embedding.weight, pipe.model.network.scorer.value.weight
    before = [weight.clone() for weight in weights]
    nlp.update(examples, sgd=optimizer)
    # Adam's first step has the size of the learning rate.
    steps = [(new - old).abs().max().item() for old, new in zip(before, weights, strict=True)]
    assert steps == pytest.approx([0.001, 0.01], rel=0.01)


def test_averages_are_used_and_put_back():
    nlp, pipe, examples = small_pipeline()
    optimizer, weight, history = Adam(0.01, use_averages=True), pipe.model.network.scorer.value.weight, []
    for _ in range(2):
        nlp.update(examples, sgd=optimizer)
        history.append(weight.detach().clone())
    with nlp.use_params(optimizer.averages):
        torch.testing.assert_close(weight.data, 0.25 * history[0] + 0.75 * history[1])
    assert torch.equal(weight, history[1])
