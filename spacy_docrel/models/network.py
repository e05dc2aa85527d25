"""The torch module that owns the encoder, the architecture and the losses."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..graph import DocumentGraph, Pairs, Window, pad_windows
from ..layers.encoders import TransformerEncoder
from ..layers.evidence import EvidenceScorer, evidence_loss
from ..layers.indexed import LabelOutput
from ..layers.tagger import MentionTagger
from ..text import Ints
from .blueprint import Blueprint
from .schema import Schema
from .scorer import PairScorer, PairScores
from .targets import WindowTargets

EVIDENCE_WEIGHT = 0.3


class RelationNetwork(nn.Module):
    def __init__(self, blueprint: Blueprint, schema: Schema, assets: dict[str, Any] | None = None) -> None:
        super().__init__()
        self.schema = schema
        self.loss = blueprint.loss
        self.encoder = blueprint.encoder.build(assets)
        self.scorer: PairScorer = blueprint.scorer(self.encoder, schema)
        self.evidence = EvidenceScorer(self.encoder.width, self.scorer.width)
        self.tagger = MentionTagger(self.encoder.context(), len(schema.types)) if blueprint.tagger else None
        # Added to the logits of partly labelled documents only. It learns which true facts go unlabelled there.
        self.omissions = LabelOutput(self.scorer.width, len(schema.labels))
        for parameter in self.omissions.parameters():
            nn.init.zeros_(parameter)
        self.eval()

    def forward(self, words: Tensor, rows: Tensor, *fields: Tensor) -> tuple[PairScores, Tensor]:
        """The architecture's scores, and the evidence logits, (pair, sentence), for what `collate` returns."""
        graph, pairs = DocumentGraph(*fields), Pairs(*rows.unbind(1))
        scores = self.scorer(words, graph, pairs)
        return scores, self.evidence(words, graph, pairs, scores.vectors, scores.sentence_weights)

    # The three stages of prediction take and give only tensors, so that they can be compiled.

    def read_pieces(self, ids: Tensor, cases: Tensor) -> Tensor:
        assert isinstance(self.encoder, TransformerEncoder)
        return self.encoder.read(ids, cases)

    def tag_words(self, states: Tensor) -> tuple[Tensor, Tensor]:
        assert self.tagger is not None
        return self.tagger(states)

    def score_pairs(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The margins, (pair, label), and the evidence logits."""
        scores, evidence = self(*inputs)
        return self.loss.margins(scores.logits), evidence

    def pair_loss(self, states: Sequence[Tensor], targets: Sequence[WindowTargets]) -> Tensor:
        """The weighted sum of the relation and evidence losses. `states` holds each window's whole document."""
        scores, evidence = self(*collate(states, [t.window for t in targets], [t.pairs for t in targets]))

        def join(arrays: Sequence[np.ndarray]) -> Tensor:
            return torch.from_numpy(np.concatenate(arrays)).to(evidence.device)

        logits = scores.logits
        if not all(t.complete for t in targets):
            partial = join([np.full((len(t.pairs), 1), not t.complete) for t in targets])
            logits = logits + partial * self.omissions(scores.vectors)
        cited = join([np.pad(t.evidence, ((0, 0), (0, evidence.shape[1] - t.evidence.shape[1]))) for t in targets])
        relations = self.loss(logits.float(), join([t.labels for t in targets]))
        weights = join([np.full(len(t.pairs), t.weight, dtype=np.float32) for t in targets])
        return weights @ (relations + EVIDENCE_WEIGHT * evidence_loss(evidence, scores.sentence_weights, cited))


def collate(states: Sequence[Tensor], windows: Sequence[Window], pairs: Sequence[Ints]) -> list[Tensor]:
    """The windows' word states, their pairs as rows of (window, head, tail), and the fields of their graph."""
    device = states[0].device
    rows = [document[window.words] for document, window in zip(states, windows, strict=True)]
    indices = np.concatenate([np.insert(own, 0, i, axis=1) for i, own in enumerate(pairs)])
    return [pad_sequence(rows, batch_first=True), torch.from_numpy(indices).to(device), *pad_windows(windows, device)]
