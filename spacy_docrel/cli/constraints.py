from operator import attrgetter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer
from wasabi import table

from ..bundled import read_constraints
from ..constraints import Constraints, count_violations, mine
from ..files.writing import write_atomically
from ..formats.triples import read_statements
from ..formats.wikidata import LABELS, label_and_id
from .options import check_output

FactsArgument = Annotated[
    Path,
    Argument(
        metavar="FACTS",
        help="A .spacy corpus, what `extract` or `predict` wrote, a .tsv or .csv of subject, relation and object, "
        "or a folder of those.",
    ),
]

constraints = Typer(help="Mine constraints, or count the facts that break them.", no_args_is_help=True)


@constraints.command("mine")
def mine_rules(
    facts: FactsArgument,
    output: Annotated[Path, Argument(metavar="OUT.txt", help="The file of rules to write.")],
    min_support: Annotated[int, Option(min=1, help="Leave free a label with fewer facts than this.")] = 20,
    noisy: Annotated[bool, Option("--noisy", help="Forbid what is rare too, not only what never occurs.")] = False,
    by_type: Annotated[
        bool, Option("--by-type", help="Two roles go together if they share an entity type, not only an entity.")
    ] = False,
) -> None:
    """Write the rules that some facts keep to. A small source forbids too much, so read them before use."""
    check_output(output, ".txt")
    statements = list(read_statements(facts))
    types = {thing.identity: thing.type for statement in statements for thing in statement[::2]}
    if by_type and not any(types.values()):
        raise ValueError(f"--by-type needs entity types, and {facts} has none.")
    triples = [(head.identity, label, tail.identity) for head, label, tail in statements]
    rules = mine(triples, min_support=min_support, noisy=noisy, types=types if by_type else None)
    if not rules:
        raise ValueError(f"The {len(triples):,} facts in {facts} give no rule. Try a lower --min-support, or --noisy.")
    write_atomically(output, str(rules).encode())
    print(f"Wrote {len(str(rules).splitlines()):,} rules from {len(triples):,} facts to {output}.")


@constraints.command("count")
def count(
    facts: FactsArgument,
    rules: Annotated[str, Option(metavar="FILE", help='A file of rules, or "bundled".')] = "bundled",
    across_documents: Annotated[
        bool, Option("--across-documents", help="Compare facts of different documents too, by kb_id or else by name.")
    ] = False,
    allow_unused: Annotated[bool, Option("--allow-unused", help="Accept rules on labels that no fact has.")] = False,
) -> None:
    """For each of the five sets, count the pairs of facts that break it."""
    entity = attrgetter("identity" if across_documents else "place")
    triples = [(entity(head), label, entity(tail)) for head, label, tail in read_statements(facts)]
    known = {label for _, label, _ in triples} | set(LABELS.values())

    def checked(name: str) -> str:
        label = label_and_id(name)[0]
        if label not in known and not allow_unused:
            raise ValueError(f"no fact has the label {name!r}. If that is no mistake, add --allow-unused.")
        return label

    counts = count_violations(read_constraints() if rules == "bundled" else Constraints.read(rules, checked), triples)
    print(table([*counts.items(), ("total", sum(counts.values()))], header=("Set", "Violations"), aligns=("l", "r")))
