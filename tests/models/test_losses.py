import pytest
import torch

from spacy_docrel.models.losses import FocalLoss

GOLD = torch.tensor([[0.0, 1, 0], [0, 0, 0]])


def test_at_gamma_0_the_papers_focal_loss_is_adaptive_thresholding():
    logits = torch.randn(2, 4)
    true = logits[0, [0, 2]].logsumexp(0) - logits[0, 2]
    false = torch.stack([logits[0, [0, 1, 3]].logsumexp(0), logits[1].logsumexp(0)]) - logits[:, 0]
    torch.testing.assert_close(FocalLoss(0.0, 0.0)(logits, GOLD), false + torch.tensor([true, 0]))
    torch.testing.assert_close(FocalLoss(0.0, 1.0)(logits, GOLD), false + torch.tensor([2 * true, 0]))


@pytest.mark.parametrize("scale", [1, 200])
def test_the_focal_loss_ignores_a_shift_and_has_a_finite_gradient(scale):
    logits, loss = (scale * torch.tensor([[0.0, -1, 1, -1], [0, 1, -1, 0]])).requires_grad_(), FocalLoss(0.5, 0.0)
    torch.testing.assert_close(loss(logits + 3, GOLD), loss(logits, GOLD))
    loss(logits, GOLD).sum().backward()
    assert logits.grad.isfinite().all()
