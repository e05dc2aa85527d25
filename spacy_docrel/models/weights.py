"""A network as stored data, and handing its weights down to a network with other labels."""

import json
import zlib
from dataclasses import dataclass
from typing import Any, Self

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import Tensor

from ..layers.indexed import LabelOutput, TypeEmbedding, TypeOutput
from ..runtime.quantisation import quantise
from .base import Network, build_network
from .blueprint import NetworkBlueprint
from .schema import Schema

FORMAT_VERSION = 3
"""Before format 3 there is no checksum. In format 1 a schema has no labelling scheme and no roles."""
SCALE = ":scale"
SMALLEST_IN_EIGHT_BITS = 20_000


class NewerFormatError(ValueError):
    pass


@dataclass(frozen=True)
class Weights:
    """Stored as one safetensors file, in which all but `tensors` is deflated JSON. It holds no pickle."""

    schema: Schema
    assets: dict[str, Any]
    tensors: dict[str, Tensor]
    programs: dict[str, Any]
    """What was compiled from the network. Only a cache: it may be empty."""

    @classmethod
    def from_network(cls, network: Network, programs: dict[str, Any]) -> Self:
        tensors = {name: tensor.cpu() for name, tensor in network.state_dict().items()}
        return cls(network.schema, network.encoder.assets(), tensors, programs)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            tensors = safetensors.torch.load(data)
        except SafetensorError as error:
            raise ValueError(f"The model's weights are damaged or incomplete ({error}).") from error
        if (version := int(tensors.pop("version"))) > FORMAT_VERSION:
            raise NewerFormatError(
                f"This model is stored in format {version}, and this release of spacy_docrel reads formats "
                f"up to {FORMAT_VERSION}. Upgrade spacy_docrel."
            )
        if (version >= 3 or "checksum" in tensors) and int(tensors.pop("checksum", -1)) != _checksum(tensors):
            raise ValueError("The model's weights are damaged: they do not match their checksum.")
        schema, assets, programs = (from_tensor(tensors.pop(name)) for name in ("schema", "assets", "programs"))
        for name in [name for name in tensors if name.endswith(SCALE)]:
            tensors[name.removesuffix(SCALE)] = tensors[name.removesuffix(SCALE)].float().mul_(tensors.pop(name))
        return cls(Schema.from_data(schema), assets, tensors, programs)

    def to_bytes(self, *, eight_bits: bool = False) -> bytes:
        """With `eight_bits`, each large matrix is stored as integers and one scale a row."""
        parts = {"schema": self.schema.to_data(), "assets": self.assets, "programs": self.programs}
        tensors = {name: _to_tensor(data) for name, data in parts.items()}
        for name, tensor in self.tensors.items():
            if eight_bits and tensor.ndim == 2 and tensor.numel() >= SMALLEST_IN_EIGHT_BITS:
                tensors[name], tensors[name + SCALE] = quantise(tensor, 127)
            else:
                tensors[name] = tensor.clone(memory_format=torch.contiguous_format)
        header = {"version": torch.tensor(FORMAT_VERSION), "checksum": torch.tensor(_checksum(tensors))}
        return safetensors.torch.save(header | tensors)

    def build(self, blueprint: NetworkBlueprint) -> Any:
        if self.assets.get("name", "") != blueprint.encoder.name:
            raise ValueError(f"The weights belong to another encoder ({self.assets.get('name', 'not a transformer')}).")
        with torch.random.fork_rng(devices=[]):  # Loading must not disturb a seeded program.
            network = build_network(blueprint, self.schema, self.assets)
        try:
            network.load_state_dict(self.tensors)
        except RuntimeError as error:
            raise ValueError(
                "The weights belong to another architecture, or to one with other settings. "
                "Use the settings that they were trained with, or train this model."
            ) from error
        return network


def inherit(parent: Network, blueprint: NetworkBlueprint, schema: Schema) -> Any:
    """A network for `schema` with the parent's weights. Only the rows of new labels and types start afresh."""
    known = parent.schema
    child = build_network(blueprint, schema.with_ids_of(known), parent.encoder.assets())
    # The child's row, and the parent's that it copies. "PERSON" inherits from "PER".
    labels = {i: 1 + known.labels.index(x) for i, x in enumerate(schema.labels, start=1) if x in known.labels}
    types = {i: known.type_id(x) for i, x in enumerate(schema.types, start=1) if known.type_id(x)}
    old = parent.state_dict()
    for name, tensor in child.state_dict().items():
        layer = child.get_submodule(name.rpartition(".")[0])
        if isinstance(layer, LabelOutput | TypeEmbedding | TypeOutput):
            rows = {0: 0} | (labels if isinstance(layer, LabelOutput) else types)
            tensor[list(rows)] = old[name][list(rows.values())].to(tensor.device)
        else:
            tensor.copy_(old[name])
    return child


def _checksum(tensors: dict[str, Tensor]) -> int:
    total = 0
    for name in sorted(tensors):
        total = zlib.crc32(tensors[name].contiguous().numpy().data, zlib.crc32(name.encode(), total))
    return total


def _to_tensor(data: dict[str, Any]) -> Tensor:
    return torch.frombuffer(bytearray(zlib.compress(json.dumps(data).encode())), dtype=torch.uint8)


def from_tensor(tensor: Tensor) -> dict[str, Any]:
    return json.loads(zlib.decompress(tensor.numpy().tobytes()))
