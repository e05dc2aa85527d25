"""Store a trained pipeline's weights in the package, in 8 bits, and tune them as they then are.

Usage: python scripts/bundle.py PIPELINE TUNING_CORPUS...
"""

import sys
from dataclasses import replace
from pathlib import Path

import srsly

from spacy_docrel import bundled
from spacy_docrel.cli.options import load_pipeline, read_examples
from spacy_docrel.files.writing import write_atomically, write_json
from spacy_docrel.models.weights import Weights

ENTITY_DOUBT = 0.35
"""On the tuning documents, the best cut from raw text lies this far above the best one with gold entities."""


def main(pipeline: str, *corpora: str) -> None:
    nlp, extractor = load_pipeline(pipeline, gpu_id=-1)
    trained = extractor.model.shim.weights
    weights = replace(trained, programs={}).to_bytes(eight_bits=True)
    extractor.model.shim.load(replace(Weights.from_bytes(weights), programs=trained.programs))
    extractor.tune(example for path in corpora for example in read_examples(Path(path), nlp, extractor, raw=False))
    write_atomically(bundled.WEIGHTS, weights)
    srsly.write_gzip_json(bundled.PROGRAMS, trained.programs, indent=0)
    tuned = {name: extractor.cfg[name] for name in ("calibration", "threshold")}
    write_json(bundled.STATE, tuned | {"entity_doubt": ENTITY_DOUBT})
    print(f"Bundled {len(weights) / 1e6:.1f} MB of weights, with a threshold of {extractor.threshold:.3f}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
