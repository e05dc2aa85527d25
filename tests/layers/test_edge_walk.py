from itertools import permutations

import pytest
import torch

from spacy_docrel.layers.edge_walk import EdgeWalk


@pytest.mark.parametrize("average", [False, True])
@pytest.mark.parametrize("chunk", [1, 5, 1000])
def test_a_round_equals_a_triple_loop(chunk, average):
    exists = (torch.rand(2, 6, 6) < 0.4) & ~torch.eye(6, dtype=torch.bool)
    edges = (torch.randn(2, 6, 6, 4) * exists[..., None]).requires_grad_()
    walk = EdgeWalk(4, beta=0.8, average=average, chunk=chunk)
    expected = edges.clone()
    for b in range(2):
        for i, j in permutations(range(6), 2):
            middles = [k for k in range(6) if exists[b, i, k] and exists[b, k, j]]
            if middles:
                merged = sum((walk.linear(edges[b, i, k]) * edges[b, k, j]).sigmoid() for k in middles)
                expected[b, i, j] = 0.8 * edges[b, i, j] + 0.2 * merged / (len(middles) if average else 1)

    result, _ = walk(edges, exists, torch.ones_like(exists))
    torch.testing.assert_close(result, expected)
    torch.testing.assert_close(*(torch.autograd.grad(x.square().sum(), edges) for x in (result, expected)))


def test_each_round_doubles_the_reach():
    distance = (torch.arange(12)[:, None] - torch.arange(12)).abs()[None]
    edges, exists = torch.zeros(1, 12, 12, 2), distance == 1
    for rounds in range(1, 4):
        edges, exists = EdgeWalk(2, beta=0.8)(edges, exists, torch.ones_like(exists))
        assert torch.equal(exists, (distance > 0) & (distance <= 2**rounds))
