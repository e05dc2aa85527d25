"""GAIN's attention over the paths that join two entities."""

import torch
from torch import Tensor, nn

from ..graph.batch import positions
from .pooling import NEVER, masked_softmax

CHAIN_CELLS = 2**22
"""How many (pair, entity, entity) cells of longer walks are worked on at once."""


class PathAttention(nn.Module):
    """Pools the edge vectors along each pair's paths of two hops, and of up to `max_hops`."""

    def __init__(self, entity_width: int, edge_width: int, *, max_hops: int) -> None:
        super().__init__()
        hops = range(2, max_hops + 1)
        self.queries = nn.ModuleList(nn.Linear(entity_width, 2 * 2 * k * edge_width, bias=False) for k in hops)
        self.narrowings = nn.ModuleList(nn.Linear(2 * k * edge_width, 4 * edge_width, bias=False) for k in hops[1:])
        # All bridges score much alike at first. Were that below zero, the ReLU would keep the query from learning.
        nn.init.uniform_(self.queries[0].get_parameter("weight"), 0, 1 / (entity_width * edge_width))

    def forward(self, entities: Tensor, edges: Tensor, adjacency: Tensor) -> Tensor:
        """entities: (window, entity, width). edges: (window, entity, entity, edge width), which exist where
        `adjacency` holds. Returns (window, entity, entity, 4 * edge width), zero for a pair with no path.
        """
        halves = (query(entities).chunk(2, dim=-1) for query in self.queries)
        queries = [(head[:, :, None] + tail[:, None]).unflatten(3, (-1, edges.shape[3])) for head, tail in halves]
        pooled = pool_bridges(queries[0], edges, adjacency)
        for query, narrow in zip(queries[1:], self.narrowings, strict=True):
            pooled = pooled + narrow(pool_walks(query, edges, adjacency))
        return pooled


# The four blocks of the path h - o - t: c[h, o], c[o, t], c[t, o], c[o, h].
_BLOCKS = ("bhod", "botd", "btod", "bohd")


def bridge_weights(queries: Tensor, edges: Tensor, adjacency: Tensor) -> Tensor:
    """queries: (window, head, tail, 4, width). Returns (window, head, tail, bridge)."""
    scores = [torch.einsum(f"bhtd,{block}->bhto", queries[:, :, :, i], edges) for i, block in enumerate(_BLOCKS)]
    return masked_softmax(torch.stack(scores).sum(0).relu(), adjacency[:, :, None] & adjacency.mT[:, None])


def pool_bridges(queries: Tensor, edges: Tensor, adjacency: Tensor) -> Tensor:
    weights = bridge_weights(queries, edges, adjacency)
    return torch.cat([torch.einsum(f"bhto,{block}->bhtd", weights, edges) for block in _BLOCKS], dim=-1)


def pool_walks(queries: Tensor, edges: Tensor, adjacency: Tensor) -> Tensor:
    """The softmax-weighted mean over walks of k hops whose inner nodes are neither the head nor the tail.

    queries: (window, head, tail, 2k, width). Returns (window, head, tail, 2k * width): the k edges
    from head to tail, then the k edges back.
    """
    count = adjacency.shape[1]
    entity = positions(adjacency)
    ends = torch.cartesian_prod(entity, entity).reshape(-1, 2)
    size = max(1, CHAIN_CELLS // adjacency.numel())
    parts = zip(queries.flatten(1, 2).split(size, dim=1), ends.split(size), strict=True)
    pooled = [
        _pool_chain(query, edges, adjacency, part[:, :1] == entity, part[:, 1:] == entity) for query, part in parts
    ]
    return torch.cat(pooled, dim=1).unflatten(1, (count, count))


def _pool_chain(queries: Tensor, edges: Tensor, adjacency: Tensor, is_head: Tensor, is_tail: Tensor) -> Tensor:
    """A walk's score is a sum over its steps, so the forward-backward algorithm gives each edge's weight.

    queries: (window, pair, 2k, width). is_head, is_tail: (pair, entity).
    """
    hops = queries.shape[2] // 2
    allowed = [is_head, *[~(is_head | is_tail)] * (hops - 1), is_tail]
    reached = is_head.expand(len(edges), -1, -1)
    steps = []
    for j in range(hops):
        mask = adjacency[:, None] & allowed[j][:, :, None] & allowed[j + 1][:, None]
        onward = torch.einsum("bpd,buvd->bpuv", queries[:, :, j], edges)
        back = torch.einsum("bpd,bvud->bpuv", queries[:, :, -1 - j], edges)
        steps.append((onward + back).masked_fill(~mask, NEVER))
        reached = (reached[..., None] & mask).any(2)

    before, after = [torch.zeros_like(steps[0][..., 0])], [torch.zeros_like(steps[0][..., 0])]
    for early, late in zip(steps, reversed(steps), strict=True):
        before.append((before[-1][..., None] + early).logsumexp(2))
        after.insert(0, (late + after[0][:, :, None]).logsumexp(3))
    total = before[-1].logsumexp(2)[..., None, None]
    weights = [(before[j][..., None] + steps[j] + after[j + 1][:, :, None] - total).exp() for j in range(hops)]
    blocks = [torch.einsum("bpuv,buvd->bpd", weight, edges) for weight in weights]
    blocks += [torch.einsum("bpuv,bvud->bpd", weight, edges) for weight in reversed(weights)]
    return torch.cat(blocks, dim=-1) * reached.any(2, keepdim=True)
