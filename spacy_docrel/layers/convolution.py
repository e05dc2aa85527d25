import torch
from torch import Tensor, nn

from .pooling import pool_mean


class TypedGraphConvolution(nn.Module):
    """h'_u = W_self h_u + b + the sum over edge types k of W_k times the mean (or sum) of u's k-neighbours."""

    def __init__(self, width: int, edge_types: int, *, average: bool = True) -> None:
        super().__init__()
        self.linear = nn.Linear((1 + edge_types) * width, width)
        self.average = average

    def forward(self, nodes: Tensor, adjacency: Tensor) -> Tensor:
        """nodes: (window, node, width). adjacency: (window, edge type, node, neighbour), boolean."""
        sources = nodes[:, None]
        messages = pool_mean(sources, adjacency) if self.average else adjacency.to(nodes.dtype) @ sources
        return self.linear(torch.cat([nodes, messages.transpose(1, 2).flatten(2)], dim=-1))
