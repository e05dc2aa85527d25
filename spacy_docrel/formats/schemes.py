"""Applying the rules by which a corpus was labelled, which its files do not state."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ..annotations import Annotation, Fact, Scheme
from .notes import note
from .wikidata import label_and_id


def fit_scheme(scheme: Scheme, annotations: Sequence[Annotation]) -> Scheme:
    """Spell out an undirected "all", and check the scheme's names against a corpus, which may lack a few."""
    facts = [(a.entities[f.head].label, f.label, a.entities[f.tail].label) for a in annotations for f in a.facts or ()]
    labels, types = {label for _, label, _ in facts}, {entity.label for a in annotations for entity in a.entities}
    undirected = {label_and_id(name)[0] for name in scheme.undirected}
    if "all" in undirected:
        undirected = undirected - {"all"} | labels
    pairs = {(head, tail) for head, _, tail in facts}
    pairs |= {(tail, head) for head, label, tail in facts if label in undirected}
    if facts and scheme.type_pairs and pairs.isdisjoint(scheme.type_pairs):
        raise ValueError(f"No fact fits --type-pair. The facts have {', '.join(sorted(map(':'.join, pairs)))}.")
    if facts and undirected and labels.isdisjoint(undirected):
        raise ValueError(f"No fact has a label of --undirected. The labels are {', '.join(sorted(labels))}.")
    for name in (undirected - labels) | ({name for pair in scheme.type_pairs for name in pair} - types):
        note("Kept", "labels and types in the options that the corpus lacks", name)
    return scheme._replace(undirected=tuple(sorted(undirected)))


def apply_scheme(annotation: Annotation, scheme: Scheme) -> Annotation:
    """Add rules to those that the annotation has. With undirected labels, a type pair holds in both orders."""
    old, place = annotation.scheme, f"document {annotation.id}"
    undirected = tuple(sorted({*old.undirected, *scheme.undirected}))
    type_pairs = {*old.type_pairs, *scheme.type_pairs, *(pair[::-1] for pair in scheme.type_pairs if undirected)}
    scheme = Scheme(tuple(sorted(type_pairs)), undirected, old.single_label or scheme.single_label)
    facts = _list_once(annotation.facts or (), undirected, place) if undirected else annotation.facts or ()
    if scheme.single_label:
        for pair, count in Counter((min(f.head, f.tail), max(f.head, f.tail)) for f in facts).items():
            if count > 1:
                names = " and ".join(repr(annotation.entities[i].name) for i in pair)
                raise ValueError(f"In {place}, {names} have {count} facts between them. Leave out --single-label.")

    def allowed(head: int, tail: int) -> bool:
        return not type_pairs or (annotation.entities[head].label, annotation.entities[tail].label) in type_pairs

    for fact in facts:
        if not allowed(fact.head, fact.tail):
            note("Kept", "facts outside the type pairs, which can only be missed", place)
    pairs = annotation.labelled_pairs
    if pairs is not None:
        pairs = tuple(sorted({*(pair for pair in pairs if allowed(*pair)), *((f.head, f.tail) for f in facts)}))
    return replace(annotation, facts=annotation.facts and facts, labelled_pairs=pairs, scheme=scheme)


def _list_once(facts: tuple[Fact, ...], undirected: tuple[str, ...], place: str) -> tuple[Fact, ...]:
    kept: dict[tuple[int, str, int], Fact] = {}
    for fact in facts:
        mirror = kept.get((fact.tail, fact.label, fact.head)) if fact.label in undirected else None
        if mirror:
            note("Adjusted", "undirected facts that were given both ways, now listed once", place)
            fact = mirror._replace(evidence=tuple(sorted({*mirror.evidence, *fact.evidence})))
        kept[fact[:3]] = fact
    return tuple(kept.values())
