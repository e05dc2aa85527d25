"""The three stages of prediction, each run by torch or by a program compiled from it."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import torch
from spacy.tokens import Doc
from spacy.vocab import Vocab
from torch import Tensor

from ..annotations import EntityRecord, Mention
from ..graph import Window, WindowLimits, cut_windows
from ..layers.encoders import Context
from ..layers.tagger import Tagged, decode_crf, decode_mentions
from ..runtime import Program
from ..text import Ints, Words
from .blueprint import Blueprint
from .network import RelationNetwork, collate
from .weights import Weights

TAGGED_AT_ONCE, TAGGER_MARGIN = 2048, 64
PROGRAM_VERSION = 3
"""Raise this whenever a compiled method changes what it computes. Saved programs are then made anew."""

Encode = Callable[[Sequence[Words]], list[Tensor]]


class WindowScores(NamedTuple):
    window: Window
    pairs: Ints
    """(pair, 2): heads and tails, as indices into the window's entities."""
    margins: np.ndarray
    """(pair, label)"""
    evidence: np.ndarray
    """(pair, sentence), logits."""
    weights: np.ndarray
    """(pair, sentence); zeros if the architecture has none."""


@dataclass(frozen=True)
class Predictor:
    encoder: Encode
    tagger: Callable[[Tensor], tuple[Tensor, ...]] | None
    decode_tags: Callable[..., list[Tagged]]
    scorer: Callable[..., tuple[Tensor, Tensor, Tensor]]

    @classmethod
    def from_network(cls, encode: Encode, blueprint: Blueprint, network: RelationNetwork) -> Self:
        return cls(encode, network.tagger, _tag_decoder(blueprint), network.score_pairs)

    @classmethod
    def from_programs(
        cls, encode: Encode, blueprint: Blueprint, weights: Weights, network: Callable[[], RelationNetwork]
    ) -> Self:
        """The network is built only if a stage has no program, since that means importing transformers."""
        stages = {name: Program(compiled, weights.tensors) for name, compiled in weights.programs["stages"].items()}
        program = stages.get("score_pairs")
        scorer = (lambda *inputs, floor: program(*inputs)) if program else network().score_pairs
        tagger = (stages.get("tag_words") or network().tagger) if blueprint.tagger else None
        return cls(encode, tagger, _tag_decoder(blueprint), scorer)

    @torch.no_grad()
    def encode(self, texts: Sequence[Words]) -> list[Tensor]:
        spoken = [words for words in texts if len(words)]
        states = iter(self.encoder(spoken) if spoken else [])
        return [next(states) if len(words) else torch.empty(0) for words in texts]

    @torch.no_grad()
    def tag(self, states: Sequence[Tensor]) -> list[list[Tagged]]:
        if self.tagger is None:
            raise ValueError(
                "This model has no mention tagger, so it needs entities on the Doc. Put an entity recogniser "
                "before it, assign doc._.doc_entities, or train it with `tagger = true`."
            )
        parts = []
        for words in states:
            for start in range(0, len(words), TAGGED_AT_ONCE):
                lead = min(start, TAGGER_MARGIN)
                logits = self.tagger(words[start - lead : start + TAGGED_AT_ONCE + TAGGER_MARGIN])
                parts.append([part[lead : lead + TAGGED_AT_ONCE] for part in logits])
        lengths = [len(words) for words in states]
        return list(map(self.decode_tags, *(_to_arrays(torch.cat(x), lengths) for x in zip(*parts, strict=True))))

    @torch.no_grad()
    def score(
        self, states: Sequence[Tensor], windows: Sequence[Window], pairs: Sequence[Ints], floor: float
    ) -> list[WindowScores]:
        """The pairs that have a margin of at least `floor`. `states` holds each window's whole document."""
        outputs = self.scorer(*collate(states, windows, pairs), floor=floor)
        columns = (_to_arrays(output, list(map(len, pairs))) for output in outputs)
        results = []
        for window, rows, margins, *by_sentence in zip(windows, pairs, *columns, strict=True):
            kept = margins.max(1) >= floor
            evidence, weights = (values[kept, : len(window.sentences)] for values in by_sentence)
            results.append(WindowScores(window, rows[kept], margins[kept], evidence, weights))
        return results


def _tag_decoder(blueprint: Blueprint) -> Callable[..., list[Tagged]]:
    return decode_crf if blueprint.tagger == "crf" else decode_mentions


def _to_arrays(rows: Tensor, lengths: Sequence[int]) -> list[np.ndarray]:
    """A whole batch leaves the device at once."""
    return np.split(rows.float().cpu().numpy(), np.cumsum(lengths)[:-1])


def programs_key(blueprint: Blueprint) -> str:
    """All that a compiled program depends on, besides the weights' shapes.

    A scorer's new setting has a default, and at that it is left out, so that saved programs stay valid.
    """
    known = inspect.signature(blueprint.architecture).parameters
    given = blueprint.scorer.keywords.items()
    settings = {name: value for name, value in given if name != "dropout" and value != known[name].default}
    loss = blueprint.loss.task
    return repr((PROGRAM_VERSION, blueprint.architecture.__name__, settings, type(loss).__name__, blueprint.tagger))


def example_inputs(network: RelationNetwork) -> dict[str, list[Tensor]]:
    """What to trace the stages after the encoder on: a made-up document, in which no two axes have the same size."""
    doc = Doc(Vocab(), words=["a"] * 23, sent_starts=[i % 9 == 0 for i in range(23)])
    mentions = [Mention(token.idx, token.idx + 1) for token in list(doc)[:21:3]]
    entities = [EntityRecord("a", "", tuple(mentions[first::5])) for first in range(5)]
    [window] = cut_windows(Words.from_doc(doc), entities, lambda label: 0, WindowLimits())
    states = torch.zeros(len(doc), network.encoder.width)
    inputs = {}
    recurrent = network.encoder.make_context is not Context
    if network.tagger is not None and not recurrent:
        inputs["tag_words"] = [states]
    if network.scorer.compiles and not recurrent:
        inputs["score_pairs"] = collate([states], [window], [np.argwhere(~np.eye(len(entities), dtype=bool))])
    return inputs
