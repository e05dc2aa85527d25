import math

import numpy as np
import torch
from support import graph_of, marked

from spacy_docrel.layers.pair_context import MentionAttention, shared_attention
from spacy_docrel.layers.pooling import pool_logsumexp
from spacy_docrel.models.losses import SigmoidLoss, SoftmaxLoss, ThresholdLoss


def test_logsumexp_of_one_of_equal_and_of_no_mentions():
    mention = torch.randn(4)
    membership = torch.tensor([[True, False, False], [True, True, True], [False, False, False]])
    expected = torch.stack([mention, mention + math.log(3), torch.zeros(4)])
    torch.testing.assert_close(pool_logsumexp(mention.expand(3, 4), membership), expected)


def test_shared_attention_is_symmetric_normalised_and_off_the_padding():
    graph, pairs = graph_of(marked("[A|a|X] met [B|b|X]."), marked("[A|a|X] met [B|b|X].", "[C|c|X] saw [A|a|X] go."))
    attention = MentionAttention(6, heads=2)(torch.randn(2, 4, 6), torch.randn(2, 9, 6), graph)
    weights = shared_attention(attention, graph)
    torch.testing.assert_close(weights, weights.transpose(1, 2))
    torch.testing.assert_close(weights[pairs].sum(-1), torch.ones(8))
    assert not weights[0, :, :, 4:].any()


def test_the_threshold_loss_ignores_a_shift_of_all_logits():
    logits, gold, loss = torch.randn(5, 4), (torch.rand(5, 3) < 0.3).float(), ThresholdLoss()
    torch.testing.assert_close(loss(logits + 3, gold), loss(logits, gold))
    torch.testing.assert_close(loss(torch.zeros(1, 3), torch.tensor([[1.0, 0.0]])), torch.tensor([3 * math.log(2)]))


def test_softmax_margins_are_positive_for_the_best_label_only():
    margins = SoftmaxLoss().margins(torch.tensor([[0.0, 3.0, 2.0], [5.0, 3.0, 2.0]]))
    assert margins.tolist() == [[1, -1], [-2, -3]]


def test_negative_sampling_keeps_all_positives_and_at_least_twenty_negatives():
    for positives, negatives in ((2, 20), (10, 40)):
        related = np.arange(200) < positives
        kept = SigmoidLoss(negatives_per_positive=4).sample(related)
        assert (kept[related].sum(), kept[~related].sum()) == (positives, negatives)
