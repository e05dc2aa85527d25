"""Verify the DocRED and Re-DocRED files, and split them into corpora.

Usage: python scripts/prepare_docred.py ASSETS_FOLDER OUTPUT_FOLDER
"""

import hashlib
import sys
from dataclasses import replace
from pathlib import Path

import spacy
import srsly
from spacy.tokens import Doc

from spacy_docrel.annotations import Annotation, read_annotation, write_annotation
from spacy_docrel.formats import read_docred
from spacy_docrel.formats.docbin import write_docbin

TRAINING_SHARE_OF_DEV = 400
REPORTED_SHARE_OF_TEST = 250


def verify_downloads(folder: Path) -> None:
    """`spacy project assets` keeps a file whose checksum is wrong, and knows only MD5."""
    for asset in srsly.read_yaml("project.yml")["assets"]:
        path = Path(asset["dest"])
        downloaded = path.exists() and path.resolve().is_relative_to(folder.resolve())
        if downloaded and hashlib.sha256(path.read_bytes()).hexdigest() != asset["sha256"]:
            sys.exit(f"{path} is not the published file. Delete it, and run `spacy project assets` again.")


def read(folder: Path, name: str) -> list[Doc]:
    paths = sorted(folder.glob(f"docred/{name}.json*"))
    if not paths:
        sys.exit(f"{folder}/docred has no {name}.json. Run `spacy project assets`, or set --vars.assets to your copy.")
    return list(read_docred(paths[0], spacy.blank("en")))


def annotation(doc: Doc) -> Annotation:
    return read_annotation(doc) or Annotation()


def main(folder: Path, output: Path) -> None:
    verify_downloads(folder)
    dev, test = read(folder, "dev_complete"), read(folder, "test_complete")
    held_out = {annotation(doc).id for doc in dev + test}
    partial = [doc for doc in read(folder, "train_partial") if annotation(doc).id not in held_out]
    for doc in partial:
        write_annotation(doc, replace(annotation(doc), complete=False))
    corpora = {
        "partial": partial,
        "complete": dev[:TRAINING_SHARE_OF_DEV],
        "dev": dev[TRAINING_SHARE_OF_DEV:],
        "test": test[:REPORTED_SHARE_OF_TEST],
    }
    for name, docs in corpora.items():
        write_docbin(docs, output / f"{name}.spacy")
        print(f"Wrote {len(docs):,} documents to {output / name}.spacy.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
