"""A network as safetensors, in 32 or in 8 bits, and handing weights down to a network with other labels."""

import json
from collections.abc import Sequence
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from ..layers.indexed import LabelOutput, TypeEmbedding, TypeOutput
from .blueprint import Blueprint
from .network import RelationNetwork
from .schema import Schema

FORMAT_VERSION = 1
SCALE = ":scale"
SMALLEST_QUANTISED = 20_000


def pack(network: RelationNetwork, *, quantise: bool = False) -> bytes:
    """With `quantise`, each large matrix is stored as 8-bit integers and one scale a row."""
    tensors = {
        "version": torch.tensor(FORMAT_VERSION),
        "schema": _to_tensor(network.schema.to_data()),
        "assets": _to_tensor(network.encoder.assets()),
    }
    for name, tensor in network.state_dict().items():
        tensor = tensor.detach().cpu().clone(memory_format=torch.contiguous_format)
        if quantise and tensor.ndim == 2 and tensor.numel() >= SMALLEST_QUANTISED:
            scale = tensors[name + SCALE] = tensor.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
            tensor = (tensor / scale).round().to(torch.int8)
        tensors[name] = tensor
    return safetensors.torch.save(tensors)


def unpack(data: bytes, blueprint: Blueprint) -> RelationNetwork:
    tensors = safetensors.torch.load(data)
    if (version := int(tensors.pop("version"))) > FORMAT_VERSION:
        raise ValueError(
            f"This model is stored in format {version}, and this release of spacy_docrel reads formats "
            f"up to {FORMAT_VERSION}. Upgrade spacy_docrel."
        )
    schema, assets = Schema.from_data(from_tensor(tensors.pop("schema"))), from_tensor(tensors.pop("assets"))
    if assets.get("name", "") != blueprint.encoder.name:
        raise ValueError(f"The weights belong to another encoder ({assets.get('name', 'not a transformer')}).")
    for name in [name for name in tensors if name.endswith(SCALE)]:
        tensors[name.removesuffix(SCALE)] = tensors[name.removesuffix(SCALE)] * tensors.pop(name)
    with torch.random.fork_rng(devices=[]):  # Loading must not disturb a seeded program.
        network = RelationNetwork(blueprint, schema, assets)
    try:
        network.load_state_dict(tensors)
    except RuntimeError as error:
        raise ValueError(
            "The weights belong to another architecture, or to one with other settings. "
            "Use the settings that they were trained with, or train this model."
        ) from error
    return network


def inherit(parent: RelationNetwork, blueprint: Blueprint, schema: Schema) -> RelationNetwork:
    """A network for `schema` with the parent's weights. Only the rows of new labels and types start afresh."""
    child = RelationNetwork(blueprint, schema, parent.encoder.assets())
    old, new = parent.state_dict(), child.state_dict()
    for name, tensor in new.items():
        layer = child.get_submodule(name.rpartition(".")[0])
        if isinstance(layer, LabelOutput):
            _copy_rows(old[name], parent.schema.labels, tensor, schema.labels)
        elif isinstance(layer, TypeEmbedding | TypeOutput):
            _copy_rows(old[name], parent.schema.types, tensor, schema.types)
        else:
            tensor.copy_(old[name])
    return child


def _copy_rows(old: Tensor, old_names: Sequence[str], new: Tensor, new_names: Sequence[str]) -> None:
    new[0] = old[0]
    for row, name in enumerate(new_names, start=1):
        if name in old_names:
            new[row] = old[1 + old_names.index(name)]


def _to_tensor(data: dict[str, Any]) -> Tensor:
    return torch.frombuffer(bytearray(json.dumps(data).encode()), dtype=torch.uint8)


def from_tensor(tensor: Tensor) -> dict[str, Any]:
    return json.loads(tensor.numpy().tobytes())
