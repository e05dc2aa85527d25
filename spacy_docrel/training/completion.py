"""Filling in the facts that a partly labelled corpus lacks."""

from collections.abc import Sequence
from dataclasses import replace

from ..annotations import Annotation, Fact
from ..formats.wikidata import inverse_facts


def complete_labels(gold: Annotation, guesses: Sequence[Fact]) -> Annotation:
    """The gold facts and their inverses, then a teacher's guesses, whose scores serve as soft labels."""
    known = [*inverse_facts(gold.facts or ()), *(gold.facts or ())]
    facts = {fact[:3]: fact for fact in [*(guess._replace(evidence=()) for guess in guesses), *known]}
    return replace(gold, facts=tuple(sorted(facts.values())), complete=True)
