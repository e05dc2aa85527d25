from pathlib import Path
from typing import Annotated

from spacy.vocab import Vocab
from typer import Argument, Option

from ..formats.docbin import read_docbin, write_docbin
from ..training.bags import make_bags
from .options import CorpusArgument, check_output


def bags(
    corpus: CorpusArgument,
    output: Annotated[Path, Argument(metavar="OUT.spacy", help="The corpus to write.")],
    negatives: Annotated[
        float | None, Option(min=0, help="How many bags without a fact to keep for each with one. By default, all.")
    ] = None,
) -> None:
    """Regroup a corpus into one document for each entity pair, with all the sentences that name both."""
    check_output(output, ".spacy", inputs=[corpus])
    docs = list(make_bags(read_docbin(corpus, Vocab()), negatives))
    write_docbin(docs, output)
    print(f"Wrote {len(docs):,} bags to {output}.")
