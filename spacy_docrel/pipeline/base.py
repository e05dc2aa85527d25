"""What both components do alike: running, training, saving and loading."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import spacy
import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Optimizer

from ..annotations import Annotation, read_annotation, register_extensions, write_annotation
from ..files.errors import MALFORMED
from ..models import Schema
from ..models.base import build_network
from ..models.scheduling import guard_forked_process, side_by_side
from ..models.thinc_model import NetworkModel
from ..models.weights import NewerFormatError, Weights, inherit
from ..scoring.outcomes import read_gold

OwnModel = TypeVar("OwnModel", bound=NetworkModel[Any, Any])

DEFAULT_THRESHOLD = 0.5
DAMAGED = "It is damaged, or does not belong with config.cfg. Copy or save the pipeline again. ({})"


def require_file(file: Path) -> Path:
    """spaCy would take a missing `cfg` for an empty one, and so lose what was tuned."""
    if not file.is_file():
        raise FileNotFoundError(f"{file} is missing, so this pipeline is incomplete. Copy or save it again.")
    return file


class Extractor(TrainablePipe, Generic[OwnModel]):
    """Settings are attributes. Only what was learned is in `cfg`, because loading overwrites that."""

    model: OwnModel

    def __init__(
        self,
        vocab: Vocab,
        model: OwnModel,
        name: str,
        *,
        threshold: float | None,
        device: str | None,
        float32: bool,
        key: str,
        scorer: Callable[..., dict[str, Any]] | None,
    ) -> None:
        super().__init__(vocab, model, name)
        if device is not None:
            self.move_to(device)
        model.shim.float32 = float32
        register_extensions(key)
        self.threshold = threshold
        self.key = key
        self.scorer = scorer
        self.paused = False
        """While true, `update` does nothing. A resumed run sets this for the steps that are already done."""

    @property
    def threshold(self) -> float:
        """The lowest score reported: the `threshold` setting, or else the one that was tuned for the weights."""
        return self._tuned_threshold if self.chosen_threshold is None else self.chosen_threshold

    @threshold.setter
    def threshold(self, value: float | None) -> None:
        if value is not None and not 0 <= value <= 1:
            raise ValueError(f"The threshold is a score from 0 to 1, but got {value}.")
        self.chosen_threshold = value

    @property
    def schema(self) -> Schema:
        return self.model.shim.schema or Schema()

    @property
    def label_data(self) -> dict[str, Any]:
        return self.schema.to_data()

    def move_to(self, device: str) -> None:
        """Run on a PyTorch device, such as "cuda:0". This needs no CuPy."""
        try:
            torch.empty(0, device=device)
        except (RuntimeError, AssertionError) as error:
            raise ValueError(f"PyTorch cannot use the device {device!r} here: {error}") from error
        self.model.shim.move_to(torch.device(device))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """On a CPU, each core takes whole Docs. On a GPU, one batch is prepared while another is computed."""
        extraction = self._extraction(self.threshold)
        batches = minibatch(stream, 1 if self.model.on_cpu else batch_size)
        # CuPy's current device is each thread's own, so a thinc layer stays on this one.
        workers = torch.get_num_threads() if self.model.on_cpu else 1 if self.model.layers else 2
        for docs, result in side_by_side(extraction, batches, workers):
            try:
                self.set_annotations(docs, result())
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def predict(self, docs: Iterable[Doc], *, threshold: float | None = None) -> list[Annotation]:
        return self._extraction(self.threshold if threshold is None else threshold)(list(docs))

    def set_annotations(self, docs: Iterable[Doc], annotations: Iterable[Annotation]) -> None:
        for doc, new in zip(docs, annotations, strict=True):
            old = read_annotation(doc, self.key) or new
            if (old.facts and new.facts is None) or (old.tuples and new.tuples is None):
                warnings.warn(
                    f"{self.name} finds its own entities, which clears the results that point to the earlier ones. "
                    "To keep both relations and tuples, give one of the components another `key`.",
                    stacklevel=1,
                )
            write_annotation(doc, new, self.key)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | None = None,
        start_from: str | None = None,
    ) -> None:
        """Build a model for the examples' labels.

        labels: as in `label_data`, to use in place of the examples'.
        start_from: "bundled", or the name or path of a trained pipeline, whose weights to fine-tune.
        """
        validate_get_examples(get_examples, f"{type(self).__name__}.initialize")
        sample = list(islice(get_examples(), 100))
        is_placeholder = [example.reference.text.split() for example in sample] == [["x", "y", "z"]]
        if is_placeholder and labels is None and not self._has_new_labels:
            return  # A bare nlp.initialize() keeps the weights.
        sample_golds = [] if is_placeholder else self._golds(sample)
        golds = filter(None, (read_gold(example, self.key) for example in get_examples()))
        schema = self._adopt(Schema.from_annotations(golds) if labels is None else Schema.from_data(labels))
        self.model.initialize(X=[example.predicted for example in sample[:10]])
        blueprint = self.model.shim.blueprint
        if start_from is None:
            self.model.shim.network = build_network(blueprint, schema)
            self.model.survey([example.predicted for example in sample[: len(sample_golds)]], sample_golds, self.key)
        else:
            self.model.shim.network = inherit(self._read_weights(start_from).build(blueprint), blueprint, schema)
        self._forget_tuning()

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from the gold annotation. Dropout is a setting of the architecture, so `drop` is unused."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        if self.paused or not examples:
            return losses
        self._before_update()
        golds = self._golds(examples)
        self._check(examples, golds)
        losses[self.name] += self.model.learn([example.predicted for example in examples], golds, self.key)
        if sgd:
            self.finish_update(sgd)
        return losses

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return self.scorer(examples, **{"key": self.key} | kwargs) if self.scorer else {}

    def tune(self, examples: Iterable[Example]) -> float:
        """Choose the threshold, which is saved with the weights, and return it."""
        raise NotImplementedError

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self.cfg.clear()  # spaCy would keep what was tuned for the weights before.
        return super().from_bytes(bytes_data, exclude=exclude)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self.cfg.clear()
        for part in ("cfg", "model"):  # One by one, so that an error can name its file.
            if part not in exclude:
                file = require_file(Path(path, part))
                try:
                    super().from_disk(path, exclude={"cfg", "model", "vocab"} - {part})
                except (*MALFORMED, KeyError) as error:
                    cause = f"{error}" if isinstance(error, NewerFormatError) else DAMAGED.format(error)
                    raise ValueError(f"{file} cannot be loaded. {cause}") from error
        return super().from_disk(path, exclude={"cfg", "model", *exclude})

    def _extraction(self, threshold: float) -> Callable[[Sequence[Doc]], list[Annotation]]:
        raise NotImplementedError

    def _adopt(self, schema: Schema) -> Schema:
        """The schema to build a network for, given that of the training data."""
        raise NotImplementedError

    @property
    def _has_new_labels(self) -> bool:
        return False

    @property
    def _tuned_threshold(self) -> float:
        return self.cfg.get("threshold", DEFAULT_THRESHOLD)

    def _forget_tuning(self) -> None:
        self.cfg.clear()

    def _before_update(self) -> None:
        guard_forked_process()

    def _check(self, examples: Sequence[Example], golds: Sequence[Annotation]) -> None:
        """Raise if the model could not learn from these."""

    def _read_weights(self, source: str) -> Weights:
        for _, pipe in spacy.load(source).pipeline:
            if isinstance(pipe, type(self)):
                return pipe.model.shim.weights
        raise ValueError(f"The pipeline {source!r} has no {self.model.name} component to start from.")

    def _golds(self, examples: Sequence[Example]) -> list[Annotation]:
        golds = []
        for example in examples:
            gold = read_gold(example, self.key)
            if gold is None:
                raise ValueError(
                    f"The training document {example.reference.text[:60]!r} has no gold entities or relations. "
                    "Convert the data with `spacy-docrel convert`, and read it with spacy_docrel.Corpus.v1: "
                    "spaCy's `gold_preproc`, `max_length` and own augmenters all drop them."
                )
            golds.append(gold)
        return golds
