import torch
from torch import Tensor

NEVER = -1e4
"""A logit that stands for "masked", and is finite even in half precision."""


def pool_mean(items: Tensor, membership: Tensor) -> Tensor:
    """The mean of each group's items; zero for an empty group.

    items: (..., item, width). membership: (..., group, item), boolean. Returns (..., group, width).
    """
    weights = membership.to(items.dtype)
    return (weights / weights.sum(-1, keepdim=True).clamp(min=1)) @ items


def pool_logsumexp(items: Tensor, membership: Tensor) -> Tensor:
    """The smooth maximum of each group's items; zero for an empty group. Shapes as in `pool_mean`."""
    pooled = torch.where(membership[..., None], items[..., None, :, :], NEVER).logsumexp(-2)
    return pooled * membership.any(-1, keepdim=True)


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Softmax over the last axis where `mask` holds; all zeros where it holds nowhere."""
    return scores.masked_fill(~mask, NEVER).softmax(-1) * mask
