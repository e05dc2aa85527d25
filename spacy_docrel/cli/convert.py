import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import spacy
from typer import Argument, Option

from ..annotations import Annotation, read_annotation, write_annotation
from ..formats import FORMATS
from ..formats.docbin import write_docbin
from ..formats.files import find_files


def convert(
    source: Annotated[Path, Argument(metavar="IN", help="A file, or a folder of files.")],
    output: Annotated[Path, Argument(metavar="OUT.spacy", help="The corpus to write.")],
    format_name: Annotated[str, Option("--from", help=f"The format of IN: {' or '.join(FORMATS)}.")],
    partial: Annotated[bool, Option("--partial", help="Some true facts are not labelled.")] = False,
    select: Annotated[str, Option(metavar="START:STOP", help="Take only these documents, as in a Python slice.")] = ":",
    lang: Annotated[str, Option(help="The language whose tokenizer to use.")] = "en",
) -> None:
    """Convert annotated documents into a corpus for training or evaluation."""
    if format_name not in FORMATS:
        raise ValueError(f"Unknown format {format_name!r}. Choose {' or '.join(FORMATS)}.")
    if output.suffix != ".spacy":
        raise ValueError(f"The output's name must end in .spacy, but is {output}.")
    bounds = re.fullmatch(r"(-?\d+)?:(-?\d+)?", select)
    if not bounds:
        raise ValueError(f"--select takes START:STOP, such as :400 or 400:, but got {select!r}.")
    read, suffixes = FORMATS[format_name]
    nlp = spacy.blank(lang)
    docs = [doc for file in find_files(source, suffixes) for doc in read(file, nlp)]
    docs = docs[slice(*(None if bound is None else int(bound) for bound in bounds.groups()))]
    if not docs:
        raise ValueError(f"{source} gives no documents.")
    annotations = [replace(read_annotation(doc) or Annotation(), complete=not partial) for doc in docs]
    for doc, annotation in zip(docs, annotations, strict=True):
        write_annotation(doc, annotation)
    write_docbin(docs, output)
    entities, facts = sum(len(a.entities) for a in annotations), sum(len(a.facts or ()) for a in annotations)
    print(f"Wrote {len(docs):,} documents with {entities:,} entities and {facts:,} facts to {output}.")
