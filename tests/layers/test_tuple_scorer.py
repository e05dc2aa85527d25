import numpy as np
import pytest
import torch

from spacy_docrel.features.company import COMPANY_FEATURES
from spacy_docrel.layers import tuples
from spacy_docrel.layers.pooling import pool_groups

CHUNKS = [np.array(own) for own in ([0, 0, 2], [1], [2, 1], [0])]
TYPES = torch.tensor([1, 2, 3, 1])
CANDIDATES = torch.tensor([[0, 1, 2, 3], [3, 1, 2, 0], [0, -1, 2, -1]])


@pytest.mark.parametrize("pooling", ["mean-max", "max-mean"])
def test_it_equals_the_direct_form_in_any_order_and_chunk_size(pooling, monkeypatch):
    scorer = tuples.TupleScorer(5, 3, width=6, pooling=pooling, dropout=0).eval()
    mentions, company = torch.randn(7, 5), torch.randn(3, COMPANY_FEATURES)
    within, across = ({"mean": torch.mean, "max": torch.amax}[name] for name in pooling.split("-"))

    def vector(entity, chunk):
        own = mentions.split([3, 1, 2, 1])[entity][CHUNKS[entity] == chunk]
        return within(own, 0) if len(own) else scorer.absent(TYPES[entity])

    side_by_side = torch.cat(scorer.slots.weight.chunk(4), dim=1)
    joined = torch.stack([torch.cat([vector(entity, chunk) for entity in range(4)]) for chunk in range(3)])
    pooled = across(scorer.hidden(joined @ side_by_side.T + sum(scorer.slots.bias.chunk(4))), 0)
    scores = scorer(scorer.pool(mentions, CHUNKS, TYPES, 3), CANDIDATES, company)
    torch.testing.assert_close(scores[:1], scorer.output(torch.cat([pooled, scorer.company(company[0])])))

    monkeypatch.setattr(tuples, "CELLS_AT_ONCE", 1)
    reordered = scorer.pool(mentions[[2, 1, 0, 3, 5, 4, 6]], [own[::-1] for own in CHUNKS], TYPES, 3)
    torch.testing.assert_close(scorer(reordered, CANDIDATES, company), scores)


def test_attention_within_groups():
    items, weights, groups = torch.randn(5, 3), torch.randn(5), [np.array([0, 1, 4]), np.array([1])]
    expected = torch.stack([weights[own].softmax(0) @ items[own] for own in groups])
    torch.testing.assert_close(pool_groups(items, groups, weights), expected)
