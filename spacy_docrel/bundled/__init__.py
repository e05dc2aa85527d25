"""The English weights that ship with the package."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from safetensors import safe_open

from ..models import Schema
from ..models.weights import from_tensor

FOLDER = Path(__file__).parent
WEIGHTS_FILE, STATE_FILE = "weights.safetensors", "cfg.json"


def read_weights() -> bytes:
    return (FOLDER / WEIGHTS_FILE).read_bytes()


def read_state() -> dict[str, Any]:
    """The component's `cfg` as it was when the weights were bundled."""
    return json.loads((FOLDER / STATE_FILE).read_text(encoding="utf-8"))


@cache
def read_schema() -> Schema:
    """Reads no weights, since `nlp.meta` asks for the labels of every component."""
    with safe_open(FOLDER / WEIGHTS_FILE, "pt") as tensors:
        return Schema.from_data(from_tensor(tensors.get_tensor("schema")))
