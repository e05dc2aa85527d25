from collections.abc import Callable
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

from tqdm import tqdm
from typer import Argument, Option

from ..annotations import DEFAULT_KEY
from ..bundled import read_constraints
from ..export import KnowledgeGraph, write_csv, write_neo4j, write_rdf
from ..export.rdf import BASE, check_rdf_output
from ..formats.results import find_results
from .options import check_output

MergeOption = partial(Option, rich_help_panel="On the merged graph")
FILES_HELP = "What `extract` wrote (.jsonl or .parquet), .spacy files, folders of those, or - for standard input."
OUTPUT_HELP = "A .csv file; for rdf, a .ttl (Turtle) or .nt (N-Triples) file; for neo4j, a folder."
CONSTRAINTS_HELP = 'Of facts that conflict, keep the best supported. A file of rules, or "bundled".'


class Target(StrEnum):
    CSV, MERGED_CSV, RDF, NEO4J = "csv", "merged-csv", "rdf", "neo4j"


def export(
    paths: Annotated[list[Path], Argument(metavar="FILE...", help=FILES_HELP)],
    target: Annotated[Target, Option("--to", metavar="FORMAT", help=f"One of {', '.join(Target)}.")],
    output: Annotated[Path, Option("--output", "-o", help=OUTPUT_HELP)],
    key: Annotated[str, Option(help="In .spacy files, the `key` that the component was run with.")] = DEFAULT_KEY,
    min_score: Annotated[float, MergeOption(min=0, max=1, help="Keep facts whose best score reaches this.")] = 0.0,
    min_support: Annotated[int, MergeOption(min=1, help="Keep facts that this many documents state.")] = 1,
    constraints: Annotated[str | None, MergeOption(metavar="FILE", help=CONSTRAINTS_HELP)] = None,
    base: Annotated[str, MergeOption(help="For rdf: how the IRIs begin that are not Wikidata's.")] = BASE,
) -> None:
    """Write results as CSV, as RDF or for Neo4j.

    csv has a row for each relation of each document. The other formats merge the documents into one graph.

    csv and merged-csv are safe in a spreadsheet: text like =1+1 gains a leading apostrophe.

    neo4j keeps text exact, so it is not for a spreadsheet. Load it with:

    neo4j-admin database import full --nodes=DIR/nodes.csv --relationships=DIR/relationships.csv --multiline-fields=true
    """
    files = [file for path in paths for file in find_results(path)]
    _check_target(target, output, base)
    filtered = min_score > 0 or min_support > 1
    if target is Target.CSV and (filtered or constraints):
        raise ValueError("--min-score, --min-support and --constraints apply to the merged graph. Use --to merged-csv.")
    rules = None if constraints is None else read_constraints(constraints)
    inputs = tqdm(files, unit="file", disable=None, leave=False)
    if target is Target.CSV:
        print(f"Wrote {write_csv(inputs, output, key=key):,} rows to {output}.")
        return
    graph = merged = KnowledgeGraph(inputs, key=key)
    if filtered:
        graph = graph.filter(min_score=min_score, min_support=min_support)
    if rules is not None:
        graph = graph.constrain(rules)
    writers: dict[Target, Callable[[KnowledgeGraph, Path], object]]
    writers = {Target.MERGED_CSV: write_csv, Target.RDF: partial(write_rdf, base=base), Target.NEO4J: write_neo4j}
    writers[target](graph, output)
    print(f"Wrote {len(graph):,} of the {len(merged):,} merged facts to {output}.")


def _check_target(target: Target, output: Path, base: str) -> None:
    """Before any input is read. No name that passes is one of a file of results."""
    if target is Target.RDF:
        check_rdf_output(output, base)
    elif target is Target.NEO4J and output.is_file():
        raise ValueError(f"--to neo4j writes two files into a folder, but {output} is a file.")
    elif target is not Target.NEO4J:
        check_output(output, ".csv")
