"""SciREX (Jain, van Zuylen, Hajishirzi and Beltagy, ACL 2020): from a whole paper to tuples of its entities."""

from collections.abc import Sequence
from typing import Literal

import torch
from spacy.tokens import Doc
from spacy.util import registry

from ..annotations import Annotation
from ..entities.linkage import Linkage
from ..entities.tuples import SLOTS
from .blueprint import EncoderBlueprint
from .predictor import Encode
from .shim import NetworkShim
from .thinc_model import NetworkModel
from .tuple_loss import stage_losses
from .tuple_network import TupleBlueprint, TupleNetwork


class TupleShim(NetworkShim[TupleBlueprint, TupleNetwork, Encode]):
    """Only the encoder is compiled."""

    def make_predictor(self, encode: Encode, *, compiled: bool) -> Encode:
        return encode


class TupleModel(NetworkModel[TupleShim, TupleNetwork]):
    def __init__(self, blueprint: TupleBlueprint) -> None:
        super().__init__("doc_tuples", TupleShim(blueprint))

    def learn(self, docs: Sequence[Doc], golds: Sequence[Annotation], key: str) -> float:
        with self.learning(docs) as texts:

            def backward(group: list[int]) -> float:
                [index] = group
                losses = stage_losses(self.network, self.shim.encode_to_learn, texts[index], golds[index])
                loss = torch.stack(list(losses)).sum() / len(texts)
                loss.backward()
                return loss.item()

            return sum(self._map(backward, [[i] for i, words in enumerate(texts) if len(words)]))


@registry.architectures("spacy_docrel.SciREX.v1")
def build_scirex(
    encoder: EncoderBlueprint,
    *,
    roles: Sequence[str] | None = None,
    arity: int | None = None,
    width: int = 128,
    hidden_width: int = 96,
    head_width: int = 64,
    dropout: float = 0.2,
    mention_threshold: float | None = 0.4,
    saliency: Literal["cluster", "mention"] = "cluster",
    pooling: Literal["mean-max", "max-mean"] = "mean-max",
    linkage: Literal["complete", "average", "single"] = "complete",
    cut: float | None = 0.5,
) -> TupleModel:
    if arity is not None and not 2 <= arity <= SLOTS:
        raise ValueError(f"A tuple has two to four roles, but `arity` is {arity}.")
    if encoder.markers:
        raise ValueError("SciREX finds its mentions after encoding, so its encoder takes no `markers`.")
    settings = width, hidden_width, head_width, dropout, mention_threshold, saliency, pooling
    return TupleModel(TupleBlueprint(encoder, roles, arity, *settings, Linkage(linkage, cut)))
