"""The encoders that a config can name."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from spacy.util import registry
from thinc.api import Model

from ..layers.encoders import (
    BiLSTMContext,
    CNNContext,
    Context,
    Encoder,
    StaticEncoder,
    ThincEncoder,
    TransformerEncoder,
)
from ..layers.encoders.pieces import PieceCutter
from .blueprint import EncoderBlueprint


@dataclass(frozen=True)
class Transformer(EncoderBlueprint):
    stretch: int
    overlap: int
    rate_scale: float
    dropout: float
    train_embeddings: bool
    name: str
    depth: int | None = None
    width: int | None = None
    frozen: bool = False
    cache: Path | None = None
    markers: bool = False
    context: Callable[[int], Context] = Context

    def build(self, assets: dict[str, Any] | None) -> Encoder:
        encoder = TransformerEncoder(
            self.name,
            assets,
            make_cutter=self.cutter,
            rate_scale=self.rate_scale,
            dropout=self.dropout,
            train_embeddings=self.train_embeddings,
            depth=self.depth,
            width=self.width,
            frozen=self.frozen,
            cache=self.cache,
        )
        encoder.make_context = self.context
        return encoder

    def cutter(self, assets: dict[str, Any]) -> PieceCutter:
        return PieceCutter(assets["tokenizer"], stretch=self.stretch, overlap=self.overlap)


@dataclass(frozen=True)
class Static(EncoderBlueprint):
    width: int
    static_vectors: bool
    rows: int
    context: Callable[[int], Context]

    def build(self, assets: dict[str, Any] | None) -> Encoder:
        return StaticEncoder(**asdict(self))


@dataclass(frozen=True)
class Tok2Vec(EncoderBlueprint):
    layer: Model
    width: int

    def build(self, assets: dict[str, Any] | None) -> Encoder:
        return ThincEncoder(self.width)

    def layers(self) -> list[Model]:
        return [self.layer]


@registry.architectures("spacy_docrel.TransformerEncoder.v1")
def build_transformer_encoder(
    name: str,
    *,
    stretch: int = 448,
    overlap: int = 64,
    rate_scale: float = 0.2,
    dropout: float = 0.1,
    train_embeddings: bool = False,
    depth: int | None = None,
    width: int | None = None,
    frozen: bool = False,
    cache: Path | None = None,
    markers: bool = False,
    lstm_width: int = 0,
) -> EncoderBlueprint:
    if cache and not frozen:
        raise ValueError("Only a frozen encoder's output can be cached. Set `frozen = true`, or leave `cache` out.")
    folder = Path(cache) if cache else None
    lstm = partial(BiLSTMContext, hidden_width=lstm_width, input_dropout=dropout, dropout=dropout)
    context = lstm if lstm_width else Context
    return Transformer(
        stretch, overlap, rate_scale, dropout, train_embeddings, name, depth, width, frozen, folder, markers, context
    )


@registry.architectures("spacy_docrel.WordEncoder.v1")
def build_word_encoder(*, width: int = 100, static_vectors: bool = False, rows: int = 50_000) -> EncoderBlueprint:
    return Static(width, static_vectors, rows, Context)


@registry.architectures("spacy_docrel.BiLSTMEncoder.v1")
def build_bilstm_encoder(
    *,
    width: int = 100,
    static_vectors: bool = False,
    rows: int = 50_000,
    hidden_width: int = 128,
    input_dropout: float = 0.2,
    dropout: float = 0.2,
    bidirectional: bool = True,
) -> EncoderBlueprint:
    context = partial(
        BiLSTMContext,
        hidden_width=hidden_width,
        input_dropout=input_dropout,
        dropout=dropout,
        bidirectional=bidirectional,
    )
    return Static(width, static_vectors, rows, context)


@registry.architectures("spacy_docrel.CNNEncoder.v1")
def build_cnn_encoder(
    *,
    width: int = 100,
    static_vectors: bool = False,
    rows: int = 50_000,
    hidden_width: int = 200,
    depth: int = 3,
    dropout: float = 0.5,
) -> EncoderBlueprint:
    context = partial(CNNContext, hidden_width=hidden_width, depth=depth, dropout=dropout)
    return Static(width, static_vectors, rows, context)


@registry.architectures("spacy_docrel.Tok2VecEncoder.v1")
def build_tok2vec_encoder(tok2vec: Model, *, width: int) -> EncoderBlueprint:
    return Tok2Vec(tok2vec, width)
