import sys
from pathlib import Path
from typing import Annotated

from spacy.vocab import Vocab
from tqdm import tqdm
from typer import Argument, Exit, Option

from ..annotations import DEFAULT_KEY
from ..corpora.stream import annotate_texts
from ..export.terminal import printable
from ..files.finding import find_files
from ..files.writing import write_atomically
from ..formats import read_docbin
from ..formats.texts import STANDARD_INPUT, SUFFIXES, read_texts
from ..viz import Sheet, render_sheets
from .options import GpuOption, ModelOption, ThresholdOption, check_output, load_pipeline

FILES_HELP = "Texts as `extract` reads them, .spacy files to show as they are annotated, or folders of either."


def render(
    paths: Annotated[list[Path], Argument(metavar="FILE...", help=FILES_HELP)],
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="PAGE.html", help="The file to write, instead of standard output."),
    ] = None,
    model: ModelOption = None,
    threshold: ThresholdOption = None,
    jsonl: Annotated[bool, Option("--jsonl", help="Read JSON lines, whatever the name. For standard input.")] = False,
    key: Annotated[str, Option(help="The key under which the .spacy files hold their facts.")] = DEFAULT_KEY,
    gpu_id: GpuOption = -1,
) -> None:
    """Make a web page of each document's text, facts and graph. Bad records are reported and skipped."""
    if output is None and sys.stdout.isatty():
        raise ValueError("Name the page with --output PAGE.html, or redirect the output.")
    if output is not None:
        check_output(output, ".html", ".htm")
    suffixes = (*SUFFIXES, ".spacy")
    files = [file for path in paths for file in ([path] if path == STANDARD_INPUT else find_files(path, suffixes))]
    if any(file.suffix != ".spacy" for file in files):
        nlp, extractor = load_pipeline(model, gpu_id, threshold)
    elif model is not None or threshold is not None:
        raise ValueError(
            "A .spacy file is shown as it is annotated, so --model and --threshold do not apply. "
            "To see a model's facts beside a corpus's own, run `spacy-docrel evaluate --html`."
        )

    errors: list[str] = []
    sheets: list[Sheet] = []
    for file in tqdm(files, unit="file", disable=len(files) == 1 or None):
        if file.suffix == ".spacy":
            sheets += (Sheet.from_doc(doc, key) for doc in read_docbin(file, Vocab()))
        else:
            for doc, source in annotate_texts(nlp, read_texts(file, jsonl=jsonl), errors.append):
                sheets.append(Sheet.from_doc(doc, extractor.key)._replace(title=str(source.id)))
    for error in errors:
        print(f"Error: {printable(error)}", file=sys.stderr)
    page = render_sheets(sheets).encode()
    if output is None:
        sys.stdout.buffer.write(page)
    else:
        write_atomically(output, page)
        print(f"Wrote {output}.")
    if errors:
        raise Exit(1)
