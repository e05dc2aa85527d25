"""Narrow the feed-forward layers of a trained pipeline's BERT encoder, which is where most time goes.

Units are removed one by one, always the one that the others can best stand in for on a sample of
the corpora, and the output weights are refitted each time (Hassibi and Stork's Optimal Brain Surgeon).

Usage: python scripts/prune.py PIPELINE OUTPUT WIDTH CORPUS...
"""

import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor

from spacy_docrel.cli.options import load_pipeline
from spacy_docrel.formats import read_docbin
from spacy_docrel.models.weights import Weights
from spacy_docrel.text import Words

SAMPLE = 120
"""Documents from each corpus."""


def remove_units(gram: Tensor, outputs: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """Which units to keep, and their refitted output weights.

    gram: (unit + 1, unit + 1), of the activations and a constant. outputs: (output, unit + 1), with the bias last.
    """
    inverse = torch.linalg.inv(gram.double() + 1e-3 * gram.diag().mean() * torch.eye(len(gram))).float()
    kept = torch.ones(len(gram), dtype=torch.bool)
    while kept.sum() > width + 1:
        unit = (outputs.square().sum(0) / inverse.diag()).where(kept, torch.inf)[:-1].argmin()
        share = inverse[unit] / inverse[unit, unit]
        outputs = outputs - outputs[:, unit].outer(share)
        inverse.addr_(inverse[:, unit].clone(), share, alpha=-1)
        kept[unit] = False
    return kept[:-1], outputs[:, kept]


@torch.no_grad()
def main(pipeline: str, output: str, width: str, *corpora: str) -> None:
    nlp, extractor = load_pipeline(pipeline, gpu_id=-1)
    network = extractor.model.network
    grams: dict[str, Tensor] = {}
    for name, module in network.named_modules():
        if name.endswith(".intermediate"):

            def record(_: object, __: object, activations: Tensor, layer: str = name.rpartition(".")[0]) -> None:
                rows = torch.nn.functional.pad(activations[0], (0, 1), value=1)
                grams[layer] = grams.get(layer, 0) + rows.T @ rows

            module.register_forward_hook(record)
    for path in corpora:
        for doc in islice(read_docbin(Path(path), nlp.vocab), SAMPLE):
            network.encoder([Words.from_doc(doc)])

    weights = Weights.from_network(network, programs={})
    tensors = weights.tensors
    for layer, gram in grams.items():
        inner, outer = f"{layer}.intermediate.dense.", f"{layer}.output.dense."
        kept, outputs = remove_units(
            gram, torch.column_stack([tensors[outer + "weight"], tensors[outer + "bias"]]), int(width)
        )
        tensors |= {inner + part: tensors[inner + part][kept] for part in ("weight", "bias")}
        tensors |= {outer + "weight": outputs[:, :-1], outer + "bias": outputs[:, -1]}
    assets = weights.assets | {"config": weights.assets["config"] | {"intermediate_size": int(width)}}
    extractor.model.shim.network = replace(weights, assets=assets).build(extractor.model.shim.blueprint)
    nlp.to_disk(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
