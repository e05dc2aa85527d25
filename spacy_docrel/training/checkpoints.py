"""Resuming `spacy train`, which by itself always starts from the beginning."""

import hashlib
import io
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.util import registry

from ..formats.files import write_atomically
from ..pipeline import RelationExtractor

logger = logging.getLogger("spacy")


@registry.callbacks("spacy_docrel.Checkpoint.v1")
def make_checkpoint(folder: Path | None, *, every: int = 200) -> Callable[[Language, dict[str, Any]], None]:
    """For `[training.before_update]`. Does nothing without a folder."""
    return Checkpoint(Path(folder), every) if folder else lambda nlp, info: None


class Checkpoint:
    """Saves the weights and AdamW's state, and restores them when the same run is started again.

    spaCy's loop then passes through the finished steps without updating, which brings the data
    and the learning rate to where they were.
    """

    def __init__(self, folder: Path, every: int) -> None:
        self.folder = folder
        self.every = every
        self.path = folder
        self.resume_at = self.last_step = 0

    def __call__(self, nlp: Language, info: dict[str, Any]) -> None:
        step = info["step"]
        if step == 0:
            training = nlp.config.interpolate()["training"]
            self.path = self.folder / f"{_fingerprint(nlp)}.checkpoint"
            self.last_step = training["max_steps"]
            if self.path.exists():
                self._restore(nlp, training["patience"])
        for extractor in _extractors(nlp).values():
            extractor.paused = step < self.resume_at
        if step and step == self.last_step:
            self.path.unlink(missing_ok=True)
        elif step > self.resume_at and step % self.every == 0:
            self._save(nlp, step)

    def _save(self, nlp: Language, step: int) -> None:
        weights = {
            name: torch.frombuffer(bytearray(pipe.to_bytes(exclude=["vocab"])), dtype=torch.uint8)
            for name, pipe in _trainable(nlp).items()
        }
        adam = {name: extractor.model.shim.adam.state_dict() for name, extractor in _extractors(nlp).items()}
        buffer = io.BytesIO()
        torch.save({"step": step, "weights": weights, "adam": adam}, buffer)
        write_atomically(self.path, buffer.getvalue())

    def _restore(self, nlp: Language, patience: int) -> None:
        state = torch.load(self.path, map_location="cpu", weights_only=True)
        self.resume_at = state["step"]
        if 0 < patience <= self.resume_at:
            raise ValueError(
                f"Passing through the {self.resume_at} finished steps would use up a patience of {patience}. "
                "Resume with --training.patience 0."
            )
        for name, pipe in _trainable(nlp).items():
            pipe.from_bytes(state["weights"][name].numpy().tobytes(), exclude=["vocab"])
        for name, extractor in _extractors(nlp).items():
            extractor.model.shim.adam.load_state_dict(state["adam"][name])
        logger.warning("Resuming from %s. Steps before %d are passed over.", self.path, self.resume_at)


def _trainable(nlp: Language) -> dict[str, TrainablePipe]:
    return {name: pipe for name, pipe in nlp.pipeline if isinstance(pipe, TrainablePipe)}


def _extractors(nlp: Language) -> dict[str, RelationExtractor]:
    return {name: pipe for name, pipe in nlp.pipeline if isinstance(pipe, RelationExtractor)}


def _fingerprint(nlp: Language) -> str:
    """Tells runs apart by their config and their corpora, so that one never resumes another's."""
    config = nlp.config.interpolate()
    del config["training"]["patience"]
    digest = hashlib.sha256(config.to_str().encode())
    for value in config["paths"].values():
        for path in [Path(value), *sorted(Path(value).rglob("*.spacy"))] if value else []:
            if path.suffix == ".spacy" and path.is_file():
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
