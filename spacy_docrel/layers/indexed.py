"""Layers with a row for each label or type, which therefore follow their names when weights are inherited."""

from torch import nn


class LabelOutput(nn.Linear):
    """Row 0 stands for "no relation", and the others for the labels."""

    def __init__(self, width: int, labels: int, *, prior: float = 0.0) -> None:
        super().__init__(width, 1 + labels)
        nn.init.constant_(self.bias[1:], prior)


class TypeEmbedding(nn.Embedding):
    """Row 0 stands for an unknown type, and the others for the entity types."""

    def __init__(self, types: int, width: int) -> None:
        super().__init__(1 + types, width)


class TypeOutput(nn.Linear):
    """Row 0 stands for no type, and the others for the entity types."""

    def __init__(self, width: int, types: int) -> None:
        super().__init__(width, 1 + types)
