"""Filling in the page's template, and showing the page in a notebook."""

from collections.abc import Iterable, Sequence
from functools import cache
from html import escape
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

from spacy.tokens import Doc
from spacy.util import is_in_jupyter

from ..annotations import DEFAULT_KEY
from ..files.errors import require
from .colours import choose_hues
from .passages import cut_passages
from .sheets import Sheet

if TYPE_CHECKING:
    from jinja2 import Template

# A frame keeps the notebook's styles and ids apart from the page's, and the sandbox does so for scripts.
FRAME = (
    '<div style="height: 680px; resize: vertical; overflow: hidden; border: 1px solid #8884; border-radius: 8px">'
    '<iframe title="Relations" sandbox="allow-scripts" style="width: 100%; height: 100%; border: 0" srcdoc="{}">'
    "</iframe></div>"
)


class Curve(NamedTuple):
    """Precision against recall, over all the documents of a page."""

    points: list[list[float]]
    """The score, precision, recall and F1 at some ranks, in order of falling score."""
    threshold: float
    floor: float
    """The lowest score that the page lists."""


def render(docs: Doc | Iterable[Doc], *, key: str = DEFAULT_KEY, jupyter: bool | None = None) -> str | None:
    """One self-contained HTML page with the text, the facts and the graph of each Doc.

    key: the `key` of the component whose results to show.
    jupyter: whether to display the page and return None, as displaCy does. By default, only in a notebook.
    """
    sheets = []
    for doc in [docs] if isinstance(docs, Doc) else docs:
        if not isinstance(doc, Doc):
            raise TypeError("render takes a Doc or several. For a text, pass nlp(text); for a Span, pass span.doc.")
        sheets.append(Sheet.from_doc(doc, key))
    page = render_sheets(sheets)
    if not (is_in_jupyter() if jupyter is None else jupyter):
        return page
    ipython = require("IPython.display", extra="jupyter")
    ipython.display(ipython.HTML(FRAME.format(escape(page))))
    return None


def render_sheets(sheets: Sequence[Sheet], curve: Curve | None = None) -> str:
    if not sheets:
        raise ValueError("There are no documents to show.")
    hues = choose_hues(entity.label for sheet in sheets for entity in sheet.entities)
    return _template().render(sheets=sheets, hues=hues, curve=curve)


@cache
def _template() -> "Template":
    from jinja2 import Environment, StrictUndefined

    def asset(name: str) -> str:
        return (files(__package__) / "assets" / name).read_text(encoding="utf-8")

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(asset("page.html"), {"asset": asset, "cut_passages": cut_passages})
