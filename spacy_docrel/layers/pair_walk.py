import torch
from torch import Tensor, nn


class PairWalk(nn.Module):
    """One round of walks through a third entity, over the vectors of all entity pairs.

    As in EoG, the edges (h, k) and (k, t) merge into (h, t). A product in each channel replaces
    EoG's sigmoid, so that the sum over k is a matrix product, taken for three directions of the edges.
    """

    def __init__(self, width: int, *, channels: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.steps = nn.Linear(width, 4 * channels)
        self.walk_norm = nn.LayerNorm(3 * channels)
        self.merge = nn.Linear(3 * channels + width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), nn.GELU(), nn.Linear(width, width)
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, pairs: Tensor, mask: Tensor) -> Tensor:
        """pairs: (window, entity, entity, width). mask: (window, entity, entity)."""
        normed = self.norm(pairs)
        steps = nn.functional.glu(self.steps(normed)) * mask[..., None]
        a, b = steps.permute(0, 3, 1, 2).contiguous().chunk(2, dim=1)
        walks = torch.cat([a @ b, a @ b.mT, a.mT @ b], dim=1).permute(0, 2, 3, 1)
        pairs = pairs + self.dropout(self.merge(torch.cat([self.walk_norm(walks), normed.transpose(1, 2)], dim=-1)))
        return pairs + self.dropout(self.feed_forward(pairs))
