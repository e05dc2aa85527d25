"""The English weights that ship with the package."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import srsly
from safetensors import safe_open

from ..constraints import Constraints
from ..models import Schema
from ..models.blueprint import Blueprint
from ..models.hybrid import Hybrid
from ..models.weights import Weights, from_tensor

WEIGHTS = Path(__file__).with_name("weights.safetensors")
PROGRAMS = Path(__file__).with_name("programs.json.gz")
"""Apart from the weights, since they change with the code. scripts/compile_bundle.py makes them."""
STATE = Path(__file__).with_name("cfg.json")
CONSTRAINTS = Path(__file__).with_name("constraints.txt")
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MODEL_CONFIG = {
    "@architectures": "spacy_docrel.Hybrid.v1",
    "encoder": {"@architectures": "spacy_docrel.TransformerEncoder.v1", "name": ENCODER},
    "loss": {"@losses": "spacy_docrel.ThresholdLoss.v1"},
}


def suits(blueprint: Blueprint) -> bool:
    return blueprint.encoder.name == ENCODER and blueprint.architecture is Hybrid


def read_weights() -> Weights:
    return replace(Weights.from_bytes(WEIGHTS.read_bytes()), programs=srsly.read_gzip_json(PROGRAMS))


def read_state() -> dict[str, Any]:
    """The component's `cfg` as it was when the weights were bundled."""
    return json.loads(STATE.read_text(encoding="utf-8"))


def read_constraints(source: Constraints | str | Path = "bundled") -> Constraints:
    """The bundled model's rules, unless other rules or their file are given."""
    if isinstance(source, Constraints):
        return source
    return Constraints.read(CONSTRAINTS if source == "bundled" else source)


@cache
def read_schema() -> Schema:
    """Reads no weights, since `nlp.meta` asks for the labels of every component."""
    with safe_open(WEIGHTS, "pt") as tensors:
        return Schema.from_data(from_tensor(tensors.get_tensor("schema")))
