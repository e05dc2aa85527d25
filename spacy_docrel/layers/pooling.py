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
    """The smooth maximum of each group's items; zero for an empty group. Shapes as in `pool_mean`.

    All groups share one shift, which makes this a matrix product. That is exact for normalised items,
    and loses those more than 80 below the largest.
    """
    shift = items.detach().amax(-2, keepdim=True)
    sums = membership.to(items.dtype) @ (items - shift).exp()
    return (sums.clamp(min=1e-35).log() + shift) * membership.any(-1, keepdim=True)


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Softmax over the last axis where `mask` holds; all zeros where it holds nowhere."""
    return scores.masked_fill(~mask, NEVER).softmax(-1) * mask
