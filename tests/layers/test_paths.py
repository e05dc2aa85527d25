from itertools import pairwise, permutations, product

import pytest
import torch

from spacy_docrel.layers import paths
from spacy_docrel.layers.paths import PathAttention, bridge_weights, pool_bridges, pool_walks

WIDTH = 3


def undirected(size, *links):
    adjacency = torch.zeros(1, size, size, dtype=torch.bool)
    for a, b in links:
        adjacency[0, a, b] = adjacency[0, b, a] = True
    return adjacency


FIVE = undirected(5, (0, 1), (1, 2), (0, 2), (2, 3), (1, 3), (3, 4))


def by_enumeration(query, edges, adjacency, head, tail):
    hops = len(query) // 2
    others = [entity for entity in range(len(adjacency)) if entity not in (head, tail)]
    walks = [(head, *inner, tail) for inner in product(others, repeat=hops - 1)]
    vectors = [
        torch.cat([edges[step] for step in [*pairwise(walk), *pairwise(walk[::-1])]])
        for walk in walks
        if all(adjacency[step] for step in pairwise(walk))
    ]
    if not vectors:
        return torch.zeros(query.numel())
    scores = torch.stack(vectors) @ query.flatten()
    return (scores.relu() if hops == 2 else scores).softmax(0) @ torch.stack(vectors)


@pytest.mark.parametrize("hops", [2, 3, 4])
def test_pooling_equals_a_softmax_over_enumerated_walks(hops, monkeypatch):
    monkeypatch.setattr(paths, "CHAIN_CELLS", 7 * 25)
    queries, edges = torch.randn(1, 5, 5, 2 * hops, WIDTH), torch.randn(1, 5, 5, WIDTH)
    pooled = (pool_bridges if hops == 2 else pool_walks)(queries, edges, FIVE)
    for pair in permutations(range(5), 2):
        expected = by_enumeration(queries[0][pair], edges[0], FIVE[0], *pair)
        torch.testing.assert_close(pooled[0][pair], expected, atol=1e-4, rtol=1e-4)


def test_one_bridge_gives_its_own_vector():
    edges = torch.randn(1, 5, 5, WIDTH)
    pooled = pool_bridges(torch.randn(1, 5, 5, 4, WIDTH), edges, FIVE)
    c = edges[0]
    torch.testing.assert_close(pooled[0, 2, 4], torch.cat([c[2, 3], c[3, 4], c[4, 3], c[3, 2]]))


def test_weights_sum_to_one_wherever_there_is_a_bridge():
    weights = bridge_weights(torch.randn(1, 5, 5, 4, WIDTH), torch.randn(1, 5, 5, WIDTH), FIVE)
    torch.testing.assert_close(weights.sum(-1), (FIVE.float() @ FIVE.float() > 0).float())


def test_the_query_learns_from_two_bridges():
    attention = PathAttention(4, WIDTH, max_hops=2)
    torch.nn.init.uniform_(attention.queries[0].weight, 0, 0.2)
    attention(torch.rand(1, 5, 4), torch.rand(1, 5, 5, WIDTH), FIVE)[0, 0, 3].sum().backward()
    assert attention.queries[0].weight.grad.abs().sum() > 0


@pytest.mark.parametrize(("max_hops", "reached"), [(2, False), (3, True)])
def test_a_chain_of_four_needs_three_hops(max_hops, reached):
    edges = torch.randn(1, 4, 4, WIDTH, requires_grad=True)
    pooled = PathAttention(4, WIDTH, max_hops=max_hops)(torch.randn(1, 4, 4), edges, undirected(4, *pairwise(range(4))))
    assert pooled[0, 0, 3].any() == reached
    pooled.sum().backward()
    assert edges.grad.isfinite().all()
