from functools import partial

from torch import Tensor, nn

from ..graph.batch import linked, without_loops
from .chunks import join_chunks


class EdgeWalk(nn.Module):
    """One round of EoG's inference: e_ij <- beta e_ij + (1 - beta) sum_k sigmoid(W e_ik * e_kj).

    Only the triples (i, k, j) whose two edges exist are computed, a chunk at a time, so that
    memory does not grow with the cube of the nodes.
    """

    def __init__(self, width: int, *, beta: float, average: bool = False, chunk: int = 65536) -> None:
        super().__init__()
        self.linear = nn.Linear(width, width, bias=False)
        self.beta = beta
        self.average = average
        self.chunk = chunk

    def forward(self, edges: Tensor, exists: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
        """edges: (window, node, node, width). exists, wanted: (window, node, node).

        Returns the edges, updated only where `wanted`, and which edges exist now.
        """
        joined = without_loops(linked(exists, exists.mT))
        pairs = (joined & wanted).nonzero()
        projected = self.linear(edges)
        chunks = pairs.split(max(1, self.chunk // exists.shape[1]))
        sums = join_chunks(partial(self._merge, projected, edges, exists), chunks, dropout=False)
        window, start, end = pairs.unbind(1)
        updated = self.beta * edges[window, start, end] + (1 - self.beta) * sums
        return edges.index_put((window, start, end), updated), exists | joined

    def _merge(self, projected: Tensor, edges: Tensor, exists: Tensor, pairs: Tensor) -> Tensor:
        """pairs: (pair, 3), rows of (window, i, j). Returns the sum over k for each: (pair, width)."""
        size, (window, start, end) = exists.shape[1], pairs.unbind(1)
        middles = exists[window, start] & exists.mT[window, end]
        pair, middle = middles.nonzero().unbind(1)
        first = projected.flatten(0, 2).index_select(0, (window * size + start)[pair] * size + middle)
        second = edges.flatten(0, 2).index_select(0, (window[pair] * size + middle) * size + end[pair])
        sums = first.new_zeros(len(pairs), first.shape[1]).index_add(0, pair, (first * second).sigmoid())
        return sums / middles.sum(1, keepdim=True) if self.average else sums
