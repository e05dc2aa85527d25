"""The `spacy-docrel` command."""

import sys

import typer

from .complete import complete
from .convert import convert
from .evaluate import evaluate
from .extract import extract
from .predict import predict
from .tune import tune

app = typer.Typer(
    help="Document-level relation extraction for spaCy.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in (extract, convert, evaluate, predict, tune, complete):
    app.command()(command)


def main() -> None:
    try:
        app(prog_name="spacy-docrel")
    except (ValueError, OSError, ImportError) as error:
        sys.exit(f"Error: {error}")
