import inspect
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import spacy
from spacy.tokens import Doc
from typer import Argument, Option

from ..annotations import Scheme, write_annotation
from ..files.finding import find_files
from ..formats import FORMATS
from ..formats.conversion import annotations_of, note_other_files, read_selection, split_off, write_corpora
from ..formats.mesh import drop_hypernyms, read_mesh_tree
from ..formats.notes import collect_notes, summarise
from ..formats.parses import add_parses
from ..formats.schemes import apply_scheme, fit_scheme
from .options import check_output

Rule = partial(Option, rich_help_panel="How the corpus was labelled")
Specific = partial(Option, rich_help_panel="For some formats")
FORMATS_HELP = "\n\n".join(f"{name}: {about}" for name, (*_, about) in FORMATS.items())


def convert(
    source: Annotated[Path, Argument(metavar="IN", help="A file, or a folder of files.")],
    output: Annotated[
        Path, Argument(metavar="OUT.spacy", help="The corpus to write. A name in .json gives DocRED's layout.")
    ],
    format_name: Annotated[str, Option("--from", metavar="FORMAT", help=f"The format of IN.\n\n{FORMATS_HELP}")],
    dev: Annotated[Path | None, Option(metavar="DEV.spacy", help="Split off a development set to this file.")] = None,
    dev_share: Annotated[float | None, Option(help="The share of the texts for --dev. By default, 0.2.")] = None,
    select: Annotated[str, Option(metavar="START:STOP", help="Take only these documents, as in a Python slice.")] = ":",
    lang: Annotated[str, Option(help="The language whose tokenizer to use.")] = "en",
    parser: Annotated[
        str | None, Option(metavar="PIPELINE", help="Add a dependency parse by a pipeline such as en_core_web_sm.")
    ] = None,
    incomplete: Annotated[bool, Rule("--partial", help="Some true facts are not labelled.")] = False,
    type_pair: Annotated[
        list[str] | None, Rule(metavar="HEAD:TAIL", help="Only entities of these types are related. Repeatable.")
    ] = None,
    undirected: Annotated[
        list[str] | None, Rule(metavar="LABEL", help='A label that holds both ways, or "all". Repeatable.')
    ] = None,
    single_label: Annotated[bool, Rule("--single-label", help="Two entities have at most one fact.")] = False,
    mesh: Annotated[
        Path | None,
        Rule(metavar="TREE.tsv", help="A MeSH tree. A term that is broader than a fact's tail is then no negative."),
    ] = None,
    same_entity: Annotated[
        list[str] | None,
        Specific(metavar="LABEL", help="brat, prodigy, label-studio: a relation that means coreference. Repeatable."),
    ] = None,
    merge_names: Annotated[
        bool,
        Specific("--merge-names", help="Those and jsonl: join the mentions that have the same text and type."),
    ] = False,
    text_field: Annotated[str | None, Specific(help="label-studio: the field of a task that holds its text.")] = None,
    id_separator: Annotated[
        str | None,
        Specific(help="pubtator: what separates a mention's ids. It is '|' in CDR, ',' in BioRED and none in CHR."),
    ] = None,
) -> None:
    """Convert annotated documents into a corpus for training or evaluation.

    It ends with what was kept, adjusted and skipped. After an error, nothing is written.
    """
    options = {"same_entity": same_entity, "merge_names": merge_names, "text_field": text_field}
    options = {name: value for name, value in options.items() if value}
    if id_separator is not None:
        options["id_separator"] = "" if id_separator.lower() == "none" else id_separator
    read = _reader(format_name, lang, options)
    files = find_files(source, FORMATS[format_name].suffixes)
    check_output(output, ".spacy", ".json", inputs=files)
    if dev is not None:
        check_output(dev, ".spacy", ".json", inputs=[*files, output])
    if dev_share is not None and (dev is None or not 0 < dev_share < 1):
        raise ValueError("--dev-share takes a share between 0 and 1, and needs --dev DEV.spacy.")
    scheme = Scheme(tuple(map(_type_pair, type_pair or ())), tuple(undirected or ()), single_label)
    tree = None if mesh is None else read_mesh_tree(mesh)
    pipeline = None if parser is None else spacy.load(parser)

    docs, notes = read_selection(files, read, _slice(select))
    if not docs:
        raise ValueError("\n".join([f"{source} gives no documents.", *summarise(notes)]))
    with collect_notes() as more:
        note_other_files(source, files)
        scheme = fit_scheme(scheme, list(annotations_of(docs)))
        for doc, read_as in zip(docs, annotations_of(docs), strict=True):
            annotation = apply_scheme(replace(read_as, complete=read_as.complete and not incomplete), scheme)
            write_annotation(doc, drop_hypernyms(annotation, tree) if tree else annotation)
        if pipeline is not None:
            add_parses(docs, pipeline)
        corpora = (
            {output: docs} if dev is None else dict(zip((output, dev), split_off(docs, dev_share or 0.2), strict=True))
        )
        write_corpora(corpora)
    print(*map(_describe, corpora, corpora.values()), *summarise([*notes, *more]), sep="\n")


def _reader(format_name: str, lang: str, options: dict[str, Any]) -> Callable[[Path], Iterator[Doc]]:
    if format_name not in FORMATS:
        raise ValueError(f"Unknown format {format_name!r}. Choose from {', '.join(FORMATS)}.")
    for option in options:
        takers = [name for name, (read, *_) in FORMATS.items() if option in inspect.signature(read).parameters]
        if format_name not in takers:
            raise ValueError(f"--{option.replace('_', '-')} is for {', '.join(takers)}, and not for {format_name}.")
    return partial(FORMATS[format_name].read, nlp=spacy.blank(lang), **options)


def _slice(select: str) -> slice:
    bounds = re.fullmatch(r"(-?\d+)?:(-?\d+)?", select)
    if not bounds:
        raise ValueError(f"--select takes START:STOP, such as :400 or 400:, but got {select!r}.")
    return slice(*(None if bound is None else int(bound) for bound in bounds.groups()))


def _type_pair(option: str) -> tuple[str, str]:
    types = [name.strip() for name in option.split(":")]
    if len(types) != 2 or not all(types):
        raise ValueError(f"--type-pair takes HEAD:TAIL, such as Chemical:Disease, but got {option!r}.")
    return types[0], types[1]


def _describe(path: Path, docs: list[Doc]) -> str:
    annotations = list(annotations_of(docs))
    entities = [entity for annotation in annotations for entity in annotation.entities]
    counts = {
        "documents": len(docs),
        "entities": len(entities),
        "mentions": sum(len(entity.mentions) for entity in entities),
        "facts": sum(len(annotation.facts or ()) for annotation in annotations),
    }
    if tuples := sum(len(annotation.tuples or ()) for annotation in annotations):
        counts["tuples"] = tuples
    return f"Wrote {', '.join(f'{count:,} {noun}' for noun, count in counts.items())} to {path}."
