"""The `spacy-docrel` command."""

import sys

import typer

from .convert import convert

app = typer.Typer(
    help="Document-level relation extraction for spaCy.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.command("x")(convert)
for command in (convert,):
    app.command()(command)


def main() -> None:
    try:
        app(prog_name="spacy-docrel")
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
