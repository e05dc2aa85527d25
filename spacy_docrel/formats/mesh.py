"""Hypernym filtering. CDR labels only the most specific disease, so a broader one is no fair negative."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import product
from pathlib import Path

from ..annotations import Annotation
from ..files.reading import read_lines
from .notes import note

TREE_NUMBER = re.compile(r"[A-Z]\d+(\.\d+)*")

Tree = dict[str, list[str]]


def read_mesh_tree(path: Path) -> Tree:
    """Each descriptor's tree numbers, from lines of a tree number, a descriptor id and a term."""
    tree = defaultdict(list)
    for place, line in read_lines(path):
        fields = line.split()
        if len(fields) > 1 and TREE_NUMBER.fullmatch(fields[0]):
            tree[fields[1]].append(fields[0])
        elif tree:
            raise ValueError(f"{place}: expected a tree number such as C10.228, a tab and a descriptor id.")
    if not tree:
        raise ValueError(f"{path} has no line that begins with a MeSH tree number, a tab and a descriptor id.")
    return dict(tree)


def drop_hypernyms(annotation: Annotation, tree: Tree) -> Annotation:
    """Unlabel each negative pair whose tail is broader than the tail of one of its head's facts."""
    numbers = [tree.get(entity.kb_id.removeprefix("MESH:"), []) for entity in annotation.entities]
    positive = {(fact.head, fact.tail) for fact in annotation.facts or ()}
    specific: dict[int, list[str]] = defaultdict(list)
    for head, tail in positive:
        specific[head] += numbers[tail]
    pairs = annotation.labelled_pairs
    kept = []
    for head, tail in product(range(len(numbers)), range(len(numbers))) if pairs is None else pairs:
        broader = any(narrow.startswith(f"{broad}.") for narrow in specific[head] for broad in numbers[tail])
        if broader and (head, tail) not in positive:
            note("Skipped", "negative pairs with a broader MeSH term than a fact's", f"document {annotation.id}")
        else:
            kept.append((head, tail))
    return replace(annotation, labelled_pairs=tuple(kept))
