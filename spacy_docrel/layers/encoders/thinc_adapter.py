from collections.abc import Sequence

from torch import Tensor

from ...text import Words
from .base import Encoder


class ThincEncoder(Encoder):
    """Takes the token vectors of a thinc layer, such as spaCy's tok2vec or a listener."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, texts: Sequence[Words]) -> list[Tensor]:
        return [self._vectors(words) for words in texts]

    def _vectors(self, words: Words) -> Tensor:
        vectors = words.vectors
        if vectors is None or not vectors.any():
            raise ValueError(
                "The encoder's layer gave no vectors for this Doc. A listener needs its tok2vec or "
                "transformer component to be enabled, and to come earlier in the pipeline."
            )
        if vectors.shape[1] != self.width:
            raise ValueError(f"The encoder's layer gives vectors of width {vectors.shape[1]}. Set `width` to that.")
        return vectors[words.tokens]
