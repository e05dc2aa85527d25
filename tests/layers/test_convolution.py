import pytest
import torch

from spacy_docrel.layers.convolution import TypedGraphConvolution


@pytest.mark.parametrize("average", [True, False])
def test_the_convolution_agrees_with_dgl(average, monkeypatch):
    monkeypatch.setenv("DGLBACKEND", "pytorch")
    dgl = pytest.importorskip("dgl")
    nodes, adjacency = torch.randn(7, 5), torch.rand(3, 7, 7) < 0.3
    adjacency[0, 2] = False
    ours = TypedGraphConvolution(5, 3, average=average)
    own, *by_type = ours.linear.weight.T.split(5)

    edges = {("node", str(k), "node"): tuple(adjacency[k].nonzero().T.flip(0)) for k in range(3)}
    layer = dgl.nn.GraphConv(5, 5, "right" if average else "none", weight=False, bias=False, allow_zero_in_degree=True)
    theirs = dgl.nn.HeteroGraphConv({str(k): layer for k in range(3)}, aggregate="sum")
    weights = {str(k): {"weight": by_type[k]} for k in range(3)}
    messages = theirs(dgl.heterograph(edges, {"node": 7}), {"node": nodes}, mod_kwargs=weights)["node"]

    torch.testing.assert_close(ours(nodes[None], adjacency[None])[0], messages + nodes @ own + ours.linear.bias)
