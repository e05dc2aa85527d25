"""The torch module that owns the encoder, the architecture and the losses."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

from ..graph import DocumentGraph, Pairs, Window, pad_windows
from ..layers.coreference import CoreferenceScorer
from ..layers.evidence import PairCues
from ..layers.indexed import LabelOutput
from ..layers.pooling import NEVER
from ..layers.tagger import CRFTagger, MentionTagger
from ..text import Ints
from .base import Network, build_network
from .blueprint import Blueprint
from .schema import Schema
from .scorer import PairScorer, PairScores
from .targets import WindowTargets

EVIDENCE_WEIGHT = 0.3


@build_network.register(Blueprint)
class RelationNetwork(Network):
    def __init__(self, blueprint: Blueprint, schema: Schema, assets: dict[str, Any] | None = None) -> None:
        super().__init__(blueprint, schema, assets)
        self.loss = blueprint.loss
        self.scorer: PairScorer = blueprint.scorer(self.encoder, schema)
        self.evidence = self.scorer.evidence_model(self.encoder)
        tagger = CRFTagger if blueprint.tagger == "crf" else MentionTagger
        self.tagger = tagger(self.encoder.context(), len(schema.types)) if blueprint.tagger else None
        self.coreference = CoreferenceScorer(self.encoder.width, len(schema.types)) if blueprint.coreference else None
        # Added to the logits of partly labelled documents only. It learns which true facts go unlabelled there.
        self.omissions = LabelOutput(self.scorer.width, len(schema.labels))
        for parameter in self.omissions.parameters():
            nn.init.zeros_(parameter)
        self.eval()

    def forward(self, words: Tensor, rows: Tensor, *fields: Tensor) -> tuple[PairScores, DocumentGraph]:
        """Takes what `collate` returns."""
        graph = DocumentGraph(*fields)
        return self.scorer(words, graph, Pairs(*rows.unbind(1))), graph

    # Like `read_pieces`, these stages of prediction take and give only tensors, so that they can be compiled.

    def tag_words(self, states: Tensor) -> tuple[Tensor, ...]:
        assert self.tagger is not None
        return self.tagger(states)

    def score_pairs(self, *inputs: Tensor, floor: float | None = None) -> tuple[Tensor, Tensor, Tensor]:
        """The margins, (pair, label), then the evidence logits and the sentence weights, (pair, sentence).

        floor: a pair with no margin as high as this needs no evidence.
        """
        scores, graph = self(*inputs)
        margins = self.loss.margins(scores.logits)
        best = margins.amax(1, keepdim=True)
        wanted = None if floor is None else best[:, 0] >= floor
        evidence = self._cite(inputs[0], inputs[1], graph, scores, (margins == best).float(), wanted)
        weights = torch.zeros_like(evidence) if scores.sentence_weights is None else scores.sentence_weights
        return margins, evidence, weights

    def pair_loss(self, states: Sequence[Tensor], targets: Sequence[WindowTargets], step: int) -> Tensor:
        """The weighted sum of all losses over the pairs. `states` holds each window's whole document."""
        words, rows, *fields = collate(states, [t.window for t in targets], [t.pairs for t in targets])
        scores, graph = self(words, rows, *fields)

        def join(arrays: Sequence[np.ndarray]) -> Tensor:
            return torch.from_numpy(np.concatenate(arrays)).to(words.device)

        labels, sentences = join([t.labels for t in targets]), graph.sentence_mask[rows[:, 0]]
        cited = join([np.pad(t.evidence, ((0, 0), (0, sentences.shape[1] - t.evidence.shape[1]))) for t in targets])
        logits = scores.logits.float()
        if not all(t.complete for t in targets):
            partial = join([np.full((len(t.pairs), 1), not t.complete) for t in targets])
            logits = logits + partial * self.omissions(scores.vectors)
        losses = self.loss(logits, labels) + (0 if scores.penalty is None else scores.penalty)
        if scores.sentence_weights is not None:
            losses = losses + self.scorer.attention_loss(scores.sentence_weights, sentences, cited, labels.any(1))
        if self.evidence.learns:
            evidence = self._cite(words, rows, graph, scores, labels, cited.any(1)).float()
            errors = binary_cross_entropy_with_logits(evidence, cited.float(), reduction="none").sum(-1)
            losses = losses + EVIDENCE_WEIGHT * errors

        weights = join([np.full(len(t.pairs), t.weight, dtype=np.float32) for t in targets])
        entities = join([t.identities[t.pairs] for t in targets])
        return weights @ losses + weights.mean() * self.loss.penalty(scores.logits.float(), entities, self.schema, step)

    def _cite(
        self,
        words: Tensor,
        rows: Tensor,
        graph: DocumentGraph,
        scores: PairScores,
        labels: Tensor,
        wanted: Tensor | None,
    ) -> Tensor:
        """Evidence logits for all pairs, or for the `wanted` ones, with the others citing nothing."""
        cues = PairCues(scores.vectors, scores.sentence_weights, labels)
        if wanted is None:
            return self.evidence(words, graph, Pairs(*rows.unbind(1)), cues)
        logits = words.new_full((len(rows), graph.sentences.shape[1]), NEVER)
        if not wanted.any():
            return logits
        cues = PairCues._make(cue if cue is None else cue[wanted] for cue in cues)
        return logits.index_put((wanted,), self.evidence(words, graph, Pairs(*rows[wanted].unbind(1)), cues))


def collate(states: Sequence[Tensor], windows: Sequence[Window], pairs: Sequence[Ints]) -> list[Tensor]:
    """The windows' word states, their pairs as rows of (window, head, tail), and the fields of their graph."""
    device = states[0].device
    rows = [document[window.words] for document, window in zip(states, windows, strict=True)]
    indices = np.concatenate([np.insert(own, 0, i, axis=1) for i, own in enumerate(pairs)])
    return [pad_sequence(rows, batch_first=True), torch.from_numpy(indices).to(device), *pad_windows(windows, device)]
