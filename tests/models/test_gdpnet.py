import math

import pytest
import torch
from support import graph_of, marked, small_pipeline
from torch.distributions import Normal, kl_divergence

from spacy_docrel.graph import Pairs
from spacy_docrel.layers.entity_features import PairRoles
from spacy_docrel.layers.latent_graphs import GaussianGraphs, keep_best
from spacy_docrel.layers.soft_dtw import soft_dtw


def test_edges_are_divergences():
    layer, nodes = GaussianGraphs(8, views=3), torch.randn(2, 5, 8)
    mean, spread = layer.distributions(nodes)
    expected = kl_divergence(Normal(mean[..., None], spread[..., None]), Normal(mean[:, :, None], spread[:, :, None]))
    torch.testing.assert_close(layer(nodes), expected)
    assert not torch.allclose(expected, expected.mT)


@pytest.mark.parametrize("views", [1, 3])
@pytest.mark.parametrize("ratio", [0.1, 0.7, 1.0])
def test_how_many_words_survive(views, ratio):
    alive = torch.rand(20, 30) < torch.rand(20, 1)
    kept = keep_best(torch.randn(20, views, 30), alive, ratio)
    assert not (kept & ~alive).any()
    for before, after in zip(alive.sum(1).tolist(), kept.sum(1).tolist(), strict=True):
        each = math.ceil(round(ratio * before, 6))
        assert each <= after <= min(before, views * each)


def paths(i, j):
    if (i, j) == (0, 0):
        return [[(0, 0)]]
    steps = [(a, b) for a, b in ((i - 1, j), (i, j - 1), (i - 1, j - 1)) if min(a, b) >= 0]
    return [[*path, (i, j)] for step in steps for path in paths(*step)]


@pytest.mark.parametrize("gamma", [1.0, 0.001])
def test_soft_dtw_equals_a_sum_over_paths_whatever_the_padding(gamma):
    first, second = torch.randn(2, 5, 2, requires_grad=True), torch.randn(2, 4, 2)
    totals = soft_dtw(first, second, torch.tensor([3, 5]), torch.tensor([4, 1]), gamma)
    assert len(paths(2, 3)) == 25
    expected = []
    for row, ends in enumerate([(2, 3), (4, 0)]):
        squares = torch.cdist(first[row], second[row]).square()
        costs = torch.stack([sum(squares[cell] for cell in path) for path in paths(*ends)])
        expected.append(-gamma * (costs / -gamma).logsumexp(0))
    ours, theirs = ((x, torch.autograd.grad(x[0] - 2 * x[1], first)) for x in (totals, torch.stack(expected)))
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=1e-3)


def test_a_word_is_told_which_of_the_pair_speaks_it():
    graph, _ = graph_of(
        marked("[Speaker 1|a|PER]: Hi [Emma|c|PER].", "[Speaker 2|b|PER]: Hi.", "Exit [Speaker 1|a|PER]")
    )
    layer = PairRoles(3, 4)
    layer.speakers.weight.data = torch.arange(4.0)[:, None].expand(4, 4)
    spoken = layer(torch.zeros(1, 14, 1), graph, Pairs(*torch.tensor([[0, 0], [0, 2], [2, 1]])))[..., -1]
    assert spoken.tolist() == [[1] * 6 + [2] * 5 + [0] * 3, [0] * 6 + [1] * 5 + [0] * 3]


@pytest.mark.parametrize("arguments", ["speakers", "roles"])
def test_the_surviving_words_are_exposed(arguments):
    nlp, pipe, _ = small_pipeline("GDPNet", arguments=arguments, views=1, ratio=0.5)
    pipe.threshold = 0
    doc = nlp(marked("[Ada|a|PER] was born on a cold day in the old town of [Lyon|b|LOC]."))
    words = pipe.explain(doc._.doc_relations[0]).words
    assert 0 < len(words) < len(doc) and all(word.doc is doc for word in words)
