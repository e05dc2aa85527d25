"""The torch module that owns the encoder, the architecture and the losses."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..graph import DocumentGraph, Pairs, Window
from ..layers.evidence import EvidenceScorer, evidence_loss
from ..layers.indexed import LabelOutput
from ..layers.tagger import MentionTagger
from ..text import Ints
from .blueprint import Blueprint
from .schema import Schema
from .scorer import PairScorer, PairScores
from .targets import WindowTargets

EVIDENCE_WEIGHT = 0.3


class WindowScores(NamedTuple):
    window: Window
    pairs: Ints
    """(pair, 2): heads and tails, as indices into the window's entities."""
    margins: np.ndarray
    """(pair, label)"""
    evidence: np.ndarray
    """(pair, sentence), logits."""

    def above(self, floor: float) -> "WindowScores":
        """Only the pairs that have a margin of at least `floor`."""
        kept = self.margins.max(1) >= floor
        sentences = len(self.window.sentences)
        return WindowScores(self.window, self.pairs[kept], self.margins[kept], self.evidence[kept, :sentences])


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

    def forward(self, words: Tensor, graph: DocumentGraph, pairs: Pairs) -> tuple[PairScores, Tensor]:
        """The architecture's scores, and the evidence logits: (pair, sentence)."""
        scores = self.scorer(words, graph, pairs)
        return scores, self.evidence(words, graph, pairs, scores.vectors, scores.sentence_weights)

    def score(self, states: Sequence[Tensor], windows: Sequence[Window]) -> list[WindowScores]:
        """Score every pair. `states` holds, for each window, the encoder's output for its whole document."""
        pairs = [np.argwhere(~np.eye(len(window.entities), dtype=bool)) for window in windows]
        scores, evidence = self(*_collate(states, windows, pairs))
        ends = np.cumsum([len(rows) for rows in pairs])[:-1]
        margins, logits = (
            np.split(x.float().cpu().numpy(), ends) for x in (self.loss.margins(scores.logits), evidence)
        )
        return list(map(WindowScores, windows, pairs, margins, logits))

    def pair_loss(self, states: Sequence[Tensor], targets: Sequence[WindowTargets]) -> Tensor:
        """The relation and evidence losses, summed over the pairs. `states` is as in `score`."""
        words, graph, pairs = _collate(states, [t.window for t in targets], [t.pairs for t in targets])
        scores, evidence = self(words, graph, pairs)

        def join(arrays: Sequence[np.ndarray]) -> Tensor:
            return torch.from_numpy(np.concatenate(arrays)).to(words.device)

        logits = scores.logits
        if not all(t.complete for t in targets):
            partial = join([np.full((len(t.pairs), 1), not t.complete) for t in targets])
            logits = logits + partial * self.omissions(scores.vectors)
        cited = join([np.pad(t.evidence, ((0, 0), (0, evidence.shape[1] - t.evidence.shape[1]))) for t in targets])
        relations = self.loss(logits.float(), join([t.labels for t in targets]))
        return relations + EVIDENCE_WEIGHT * evidence_loss(evidence, scores.sentence_weights, cited)


def _collate(
    states: Sequence[Tensor], windows: Sequence[Window], pairs: Sequence[Ints]
) -> tuple[Tensor, DocumentGraph, Pairs]:
    device = states[0].device
    rows = [
        document.index_select(0, torch.from_numpy(window.words).to(device))
        for document, window in zip(states, windows, strict=True)
    ]
    indices = np.concatenate([np.insert(own, 0, i, axis=1) for i, own in enumerate(pairs)])
    return (
        pad_sequence(rows, batch_first=True),
        DocumentGraph.from_windows(windows, device),
        Pairs(*torch.from_numpy(indices).to(device).unbind(1)),
    )
