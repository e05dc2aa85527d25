import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from ..graph.batch import linked, without_loops


class EdgeWalk(nn.Module):
    """One round of EoG's inference: e_ij <- beta e_ij + (1 - beta) sum_k sigmoid(W e_ik * e_kj).

    Only the triples (i, k, j) whose two edges exist are computed, a chunk at a time. A chunk is
    recomputed in the backward pass, so memory does not grow with the cube of the nodes.
    """

    def __init__(self, width: int, *, beta: float, average: bool = False, chunk: int = 32768) -> None:
        super().__init__()
        self.linear = nn.Linear(width, width, bias=False)
        self.beta = beta
        self.average = average
        self.chunk = chunk

    def forward(self, edges: Tensor, exists: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
        """edges: (window, node, node, width). exists, wanted: (window, node, node).

        Returns the edges, updated only where `wanted`, and which edges exist now.
        """
        size = exists.shape[1]
        joined = without_loops(linked(exists, exists.mT))
        window, start, end = (joined & wanted).nonzero().unbind(1)
        middles = exists[window, start] & exists.mT[window, end]
        target, middle = middles.nonzero().unbind(1)
        first = (window * size + start)[target] * size + middle
        second = (window[target] * size + middle) * size + end[target]

        rows = edges.flatten(0, 2)
        projected = self.linear(rows)
        sums = rows.new_zeros(len(window), rows.shape[1])
        for chunk in torch.stack([first, second, target]).split(self.chunk, dim=1):
            sums = sums + checkpoint(_merge, projected, rows, chunk, len(sums), use_reentrant=False)
        if self.average:
            sums = sums / middles.sum(1, keepdim=True)
        updated = self.beta * edges[window, start, end] + (1 - self.beta) * sums
        return edges.index_put((window, start, end), updated), exists | joined


def _merge(projected: Tensor, edges: Tensor, triples: Tensor, count: int) -> Tensor:
    """triples: (3, triple), the rows of the two edges and of the sum that they go to. Returns (count, width)."""
    first, second, target = triples
    merged = (projected.index_select(0, first) * edges.index_select(0, second)).sigmoid()
    return merged.new_zeros(count, merged.shape[1]).index_add(0, target, merged)
