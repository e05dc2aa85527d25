import threading
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.training import Example
from spacy.vocab import Vocab

from .. import bundled
from ..annotations import DEFAULT_KEY, Relation
from ..constraints import Constraints
from ..models import RelationModel, Schema
from ..models.scheduling import guard_forked_process
from ..models.weights import Weights, inherit
from ..scoring import score_relations
from ..scoring.calibration import Calibration
from ..scoring.outcomes import compare
from ..scoring.tuning import tune
from .base import DEFAULT_THRESHOLD, Extractor, require_file
from .decoding import Decoder
from .explanation import Explanation, explain
from .extraction import Extraction

RANKING_THRESHOLD = 0.001
"""Low enough to trace a precision-recall curve."""
OWN_CONSTRAINTS, CONSTRAINTS_FILE = "model", "constraints.txt"

_loading = threading.Lock()


class RelationExtractor(Extractor[RelationModel]):
    """Finds a Doc's entities and the relations between them.

    Until it is given other weights, by loading or by `initialize`, it uses the bundled ones.
    """

    def __init__(
        self,
        vocab: Vocab,
        model: RelationModel,
        name: str = "doc_relations",
        *,
        threshold: float | None = None,
        labels: Sequence[str] | None = None,
        mentions: str = "auto",
        coreference: bool = True,
        constraints: str | None = OWN_CONSTRAINTS,
        device: str | None = None,
        float32: bool = False,
        key: str = DEFAULT_KEY,
        scorer: Callable[..., dict[str, Any]] | None = score_relations,
    ) -> None:
        super().__init__(
            vocab, model, name, threshold=threshold, device=device, float32=float32, key=key, scorer=scorer
        )
        self.chosen_labels = labels
        self.mentions = mentions
        self.coreference = coreference
        self.chosen_constraints = constraints
        self._added_labels: list[str] = []

    @property
    def constraints(self) -> Constraints:
        """The rules that decoding keeps to. A file is read once, and from then on its rules belong to the weights."""
        self._load_bundled()
        source = self.chosen_constraints
        if source is None:
            return Constraints()
        if source not in (OWN_CONSTRAINTS, self.cfg.get("constraints_from")):
            self.cfg.update(constraints=str(Constraints.read(source, self.schema.label)), constraints_from=source)
        return _parse_constraints(self.cfg.get("constraints", ""), self.schema)

    @property
    def schema(self) -> Schema:
        schema = bundled.read_schema() if self._awaits_bundled else self.model.shim.schema or Schema()
        return schema.with_labels(self._added_labels)

    @property
    def calibration(self) -> Calibration:
        self._load_bundled()
        return Calibration(*self.cfg.get("calibration", ()))

    @property
    def labels(self) -> tuple[str, ...]:
        return self.schema.labels

    def add_label(self, label: str) -> int:
        """Make room for a relation. It is in the model from the next `initialize` or `update`."""
        is_new = label not in self.labels
        self._added_labels.append(label)
        return int(is_new)

    def explain(self, relation: Relation) -> Explanation:
        """The entities, sentences and words behind one of this component's facts. Its Doc is encoded again."""
        return explain(relation, self._extraction(self.threshold))

    def rank(self, examples: Sequence[Example]) -> None:
        """Annotate the examples' predicted Docs with unlikely facts too, as a precision-recall curve needs."""
        docs = [example.predicted for example in examples]
        self.set_annotations(docs, self.predict(docs, threshold=min(RANKING_THRESHOLD, self.threshold)))

    def tune(self, examples: Iterable[Example], *, precision: float | None = None) -> float:
        """Calibrate the scores, and choose the threshold for the best F1 or for a wanted precision.

        Both are saved with the weights. Returns the threshold.
        """
        examples = list(examples)
        self.rank(examples)
        calibration, threshold = tune(compare(examples, self.key), self.calibration, precision)
        self.cfg.update(calibration=list(calibration), threshold=threshold)
        return threshold

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        self._gather()
        return super().to_bytes(exclude=exclude)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self._gather()
        super().to_disk(path, exclude=exclude)
        if "cfg" not in exclude:  # On disk the rules are a file of their own, for people to read and edit.
            srsly.write_json(Path(path) / "cfg", self.cfg | {"constraints": CONSTRAINTS_FILE})
            (Path(path) / CONSTRAINTS_FILE).write_text(self.cfg.get("constraints", ""), encoding="utf-8")

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        super().from_disk(path, exclude=exclude)
        file = Path(path, CONSTRAINTS_FILE)
        if "constraints" in self.cfg or file.exists():  # Only since format 3 does `cfg` say that there is one.
            self.cfg["constraints"] = str(Constraints.read(require_file(file), self.schema.label))
        return self

    def _gather(self) -> Constraints:
        """A saved pipeline holds its own weights and rules, and so outlives this release and the user's file."""
        return self.constraints if self.model.shim.schema or self._awaits_bundled else Constraints()

    def _extraction(self, threshold: float) -> Extraction:
        self._load_bundled()
        schema = self.model.shim.schema or self.model.network.schema
        chosen = schema.labels if self.chosen_labels is None else self.chosen_labels
        labels = set(map(schema.label, chosen))
        doubt = self.cfg.get("entity_doubt", 0.0)
        decoder = Decoder(schema, self.calibration, threshold, labels, self.constraints, self._tuned_threshold, doubt)
        return Extraction(self.model, decoder, self.mentions, self.coreference, self.key)

    def _adopt(self, schema: Schema) -> Schema:
        schema, self._added_labels = schema.with_labels(self._added_labels), []
        if not schema.labels:
            raise ValueError("The training data has no relations in it, so there is nothing to learn.")
        return schema

    @property
    def _has_new_labels(self) -> bool:
        return bool(self._added_labels)

    def _forget_tuning(self) -> None:
        """Rules from the user's file stay, since that file may be gone."""
        kept = ("constraints", "constraints_from") if "constraints_from" in self.cfg else ()
        for name in self.cfg.keys() - kept:
            del self.cfg[name]

    def _before_update(self) -> None:
        self._load_bundled()
        network = self.model.network
        if self.labels != network.schema.labels:
            self.model.shim.network = inherit(network, self.model.shim.blueprint, self.schema)

    def _read_weights(self, source: str) -> Weights:
        return bundled.read_weights() if source == "bundled" else super()._read_weights(source)

    @property
    def _tuned_threshold(self) -> float:
        return (bundled.read_state() if self._awaits_bundled else self.cfg).get("threshold", DEFAULT_THRESHOLD)

    @property
    def _awaits_bundled(self) -> bool:
        return self.model.shim.schema is None and bundled.suits(self.model.shim.blueprint)

    def _load_bundled(self) -> None:
        """Every use of the weights begins here."""
        guard_forked_process()
        with _loading:
            if self._awaits_bundled:
                self.cfg.update(bundled.read_state(), constraints=str(bundled.read_constraints()))
                self.model.shim.load(bundled.read_weights())


@lru_cache(maxsize=8)
def _parse_constraints(text: str, schema: Schema) -> Constraints:
    return Constraints.parse(text, label=schema.label)
