"""Resuming `spacy train`, which by itself always starts from the beginning."""

import hashlib
import io
import logging
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.util import registry

from ..files.writing import write_atomically
from ..pipeline.base import Extractor

STATE, BEST = "state.pt", "model-best"

logger = logging.getLogger("spacy")


@registry.callbacks("spacy_docrel.Checkpoint.v1")
def make_checkpoint(folder: Path | None, *, every: int = 200) -> Callable[[Language, dict[str, Any]], None]:
    """For `[training.before_update]`. `folder` is the run's output folder; without one this does nothing."""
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
            self._begin(nlp)
        elif step == self.resume_at:
            self._restore(nlp)
        for extractor in _extractors(nlp).values():
            extractor.paused = step < self.resume_at
        if step and step == self.last_step:
            shutil.rmtree(self.path, ignore_errors=True)
        elif step > self.resume_at and step % self.every == 0:
            self._save(nlp, step)

    def _begin(self, nlp: Language) -> None:
        training = nlp.config.interpolate()["training"]
        self.path, self.last_step = self.folder / f"checkpoint-{_fingerprint(nlp)}", training["max_steps"]
        if not (self.path / STATE).exists():
            return
        self.resume_at = self._read()["step"]
        if 0 < training["patience"] <= self.resume_at:
            raise ValueError(
                f"Passing through the {self.resume_at} finished steps would use up a patience of "
                f"{training['patience']}. Resume with --training.patience 0."
            )
        logger.warning("Resuming from %s. Steps before %d are passed over.", self.path, self.resume_at)
        self._restore(nlp)
        # spaCy has just deleted model-best. With those weights in place, its first evaluation writes it again.
        for name, pipe in _trainable(nlp).items():
            if (self.path / BEST / name).exists():
                pipe.from_disk(self.path / BEST / name, exclude=["vocab"])

    def _save(self, nlp: Language, step: int) -> None:
        weights = {
            name: torch.frombuffer(bytearray(pipe.to_bytes(exclude=["vocab"])), dtype=torch.uint8)
            for name, pipe in _trainable(nlp).items()
        }
        adam = {name: extractor.model.shim.optimiser.adam.state_dict() for name, extractor in _extractors(nlp).items()}
        buffer = io.BytesIO()
        torch.save({"step": step, "weights": weights, "adam": adam}, buffer)
        write_atomically(self.path / STATE, buffer.getvalue())
        for file in filter(Path.is_file, (self.folder / BEST).rglob("*")):
            write_atomically(self.path / file.relative_to(self.folder), file.read_bytes())

    def _restore(self, nlp: Language) -> None:
        state = self._read()
        for name, pipe in _trainable(nlp).items():
            pipe.from_bytes(state["weights"][name].numpy().tobytes(), exclude=["vocab"])
        for name, extractor in _extractors(nlp).items():
            extractor.model.shim.optimiser.adam.load_state_dict(state["adam"][name])
            extractor.model.network.train().eval()  # Opens a frozen encoder's cache, for the evaluations on the way.

    def _read(self) -> dict[str, Any]:
        return torch.load(self.path / STATE, map_location="cpu", weights_only=True)


def _trainable(nlp: Language) -> dict[str, TrainablePipe]:
    return {name: pipe for name, pipe in nlp.pipeline if isinstance(pipe, TrainablePipe)}


def _extractors(nlp: Language) -> dict[str, Extractor[Any]]:
    return {name: pipe for name, pipe in nlp.pipeline if isinstance(pipe, Extractor)}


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
