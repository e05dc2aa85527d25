import pytest
import torch
from support import graph_of, marked, small_pipeline


@pytest.mark.parametrize("document_node", [True, False])
def test_only_the_document_node_reaches_a_lone_mention(document_node):
    scorer = small_pipeline("GAIN", document_node=document_node)[1].model.network.scorer
    graph, _ = graph_of(marked("[Ada|a|PER] left.", "[Ben|b|PER] met [Cy|c|PER]."))
    document, mentions = torch.randn(1, 32), torch.randn(1, 3, 32)
    others_changed = torch.cat([mentions[:, :1], torch.randn(1, 2, 32)], dim=1)
    first, second = (scorer.aggregate(document, nodes, graph)[1][0, 0] for nodes in (mentions, others_changed))
    assert torch.equal(first, second) != document_node


def test_the_three_kinds_of_edge():
    scorer = small_pipeline("GAIN")[1].model.network.scorer
    graph, _ = graph_of(marked("[Ada|a|PER], or [Okafor|a|PER], met [Ben|b|PER].", "[Ben|b|PER] left."))
    seen = []
    scorer.convolutions[0].register_forward_pre_hook(lambda _, arguments: seen.append(arguments[1][0]))
    scorer.aggregate(torch.randn(1, 32), torch.randn(1, 4, 32), graph)
    assert torch.equal(seen[0], seen[0].mT)
    assert [edges.triu().nonzero().tolist() for edges in seen[0]] == [
        [[1, 2], [3, 4]],
        [[1, 3], [2, 3]],
        [[0, 1], [0, 2], [0, 3], [0, 4]],
    ]


def test_words_outside_mentions_get_zero_features():
    features = small_pipeline("GAIN")[1].model.network.scorer.features
    graph, _ = graph_of(marked("[Ada Okafor|a|PER] met [Ben|b|PER]"))
    ada, okafor, met, ben = features(torch.zeros(1, 4, 0), graph)[0]
    assert torch.equal(ada, okafor) and not met.any()
    assert torch.equal(ada[:4], ben[:4]) and not torch.equal(ada[4:], ben[4:])
