"""Give a trained pipeline another transformer, as the start of a larger teacher.

The new encoder's states are projected onto the old one's by least squares, so that all the layers above it
can keep their weights.

Usage: python scripts/graft.py PIPELINE CONFIG OUTPUT CORPUS
"""

import sys
from pathlib import Path

import torch
from spacy.util import load_config, load_model_from_config

from spacy_docrel.cli.options import load_pipeline
from spacy_docrel.formats import read_docbin
from spacy_docrel.models.base import build_network
from spacy_docrel.text import Words


@torch.no_grad()
def main(pipeline: str, config: str, output: str, corpus: str) -> None:
    old = load_pipeline(pipeline, gpu_id=-1)[1].model.network
    nlp = load_model_from_config(load_config(config), auto_fill=True)
    shim = nlp.get_pipe("doc_relations").model.shim
    new = build_network(shim.blueprint, old.schema)
    above = {name: tensor for name, tensor in old.state_dict().items() if not name.startswith("encoder.")}
    new.load_state_dict(new.state_dict() | above)

    texts = [Words.from_doc(doc) for doc in read_docbin(Path(corpus), nlp.vocab)]
    projection, new.encoder.projection = new.encoder.projection, torch.nn.Identity()
    given, wanted = (torch.cat([network.encoder([words])[0] for words in texts]) for network in (new, old))
    given = torch.nn.functional.pad(given, (0, 1), value=1).double()
    gram = given.T @ given
    fitted = torch.linalg.solve(gram + 1e-2 * gram.diag().median() * torch.eye(len(gram)), given.T @ wanted.double())
    projection.load_state_dict({"weight": fitted[:-1].T, "bias": fitted[-1]})
    new.encoder.projection = projection

    shim.network = new
    nlp.to_disk(output)
    explained = 1 - (given @ fitted - wanted).var(0).sum() / wanted.var(0).sum()
    print(f"The projection explains {explained:.0%} of the variance.")


if __name__ == "__main__":
    main(*sys.argv[1:])
