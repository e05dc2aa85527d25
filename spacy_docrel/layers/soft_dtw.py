from typing import Any

import torch
from torch import Tensor, nn

FAR = 1e10


def soft_dtw(first: Tensor, second: Tensor, first_lengths: Tensor, second_lengths: Tensor, gamma: float) -> Tensor:
    """The soft minimum, over monotone alignments, of the summed squared distances (Cuturi and Blondel 2017).

    first, second: (batch, step, width), padded. Returns (batch,).
    """
    costs = first.square().sum(-1)[:, :, None] + second.square().sum(-1)[:, None] - 2 * first @ second.mT
    batch, rows, columns = costs.shape
    # Shifting row i by i places turns each anti-diagonal into a column, which is computed at once.
    padded = nn.functional.pad(costs / gamma, (0, rows), value=FAR).flatten(1)
    diagonals = padded[:, : rows * (rows + columns - 1)].reshape(batch, rows, -1).permute(2, 0, 1).contiguous()
    ends = first_lengths + second_lengths, torch.arange(batch, device=costs.device), first_lengths
    return gamma * Sweep.apply(diagonals, ends)


class Sweep(torch.autograd.Function):
    """The recursion at a gamma of 1. Autograd would record a dozen small steps for each diagonal."""

    @staticmethod
    def forward(context: Any, costs: Tensor, ends: tuple[Tensor, ...]) -> Tensor:
        """costs: (diagonal, batch, row). ends: where each result lies in the totals, which have a border."""
        totals = nn.functional.pad(costs, (1, 0, 0, 0, 2, 0), value=FAR)
        totals[0, :, 0] = 0
        shares = []
        for diagonal in range(len(costs)):
            earlier, previous, current = totals[diagonal : diagonal + 3]
            options = torch.stack([previous[:, :-1], previous[:, 1:], earlier[:, :-1]])
            least = options.amin(0)
            weights = (least - options).clamp_(min=-30).exp_()  # An exponential that underflows is slow.
            whole = weights.sum(0)
            current[:, 1:] += least - whole.log()
            shares.append(weights.div_(whole))
        context.shares, context.ends, context.shape = shares, ends, totals.shape
        return totals[ends]

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        """A cell's gradient is how much of the soft alignment passes through it."""
        flow = gradient.new_zeros(context.shape).index_put_(context.ends, torch.ones_like(gradient))
        for diagonal in reversed(range(len(context.shares))):
            earlier, previous, current = flow[diagonal : diagonal + 3]
            # What the clamp let through would dwindle into subnormal numbers, which are slow too.
            above, beside, across = context.shares[diagonal] * nn.functional.threshold(current[:, 1:], 1e-10, 0)
            previous[:, :-1] += above
            previous[:, 1:] += beside
            earlier[:, :-1] += across
        return flow[2:, :, 1:] * gradient[:, None], None
