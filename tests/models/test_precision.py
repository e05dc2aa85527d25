import pytest
import torch
from support import small_pipeline
from torch.nn.functional import cosine_similarity


@pytest.fixture
def learn(tiny_transformer, monkeypatch):
    def learn(*, bfloat16, float32=False, frozen=False):
        """The encoder's gradient from one batch, on a CPU with or without bfloat16."""
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": bfloat16})
        torch.manual_seed(0)
        encoder = {"@architectures": "spacy_docrel.TransformerEncoder.v1", "name": tiny_transformer, "dropout": 0.0}
        _, extractor, examples = small_pipeline(encoder=encoder | {"frozen": frozen}, count=1, dropout=0.0)
        extractor.model.shim.float32 = float32
        extractor.update(examples)
        return torch.cat([p.grad.flatten() for p in extractor.model.network.encoder.parameters() if p.requires_grad])

    return learn


def test_mixed_precision_gives_nearly_the_same_gradient(learn):
    mixed, full = learn(bfloat16=True), learn(bfloat16=False)
    assert not torch.equal(mixed, full)
    assert cosine_similarity(mixed, full, dim=0) > 0.999


@pytest.mark.parametrize("setting", ["float32", "frozen"])
def test_a_setting_keeps_training_in_full_precision(learn, setting):
    assert torch.equal(learn(bfloat16=True, **{setting: True}), learn(bfloat16=False, **{setting: True}))
