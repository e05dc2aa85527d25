"""Other names that the text itself gives, as in "Kelso Marine, also known as Northline"."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from spacy.tokens import Span

from .clusters import Clusters
from .countries import country_named
from .names import Key, Name

PAD = r"""[\s"'“”‘’]*+"""
USUALLY = r"(?:(?:also|better|best|commonly|popularly|often|sometimes|simply|officially|formerly|originally)\s+)"
KNOWN = r"(?:known|referred\s+to)\s+(?:simply\s+)?as|titled|spelled|spelt|abbreviated(?:\s+as|\s+to)?"
STATED = re.compile(
    rf"{PAD}(?:(?:[,(]\s*)?(?:{USUALLY}+(?:{KNOWN})|a\.?k\.?a\.?|alias|n[ée]e)|,\s*{USUALLY}+called"
    rf"|\(\s*(?:{USUALLY}*(?:{KNOWN}|called)|born|,))(?:{PAD}the\b)?{PAD}",
    re.IGNORECASE,
)
BRACKET = re.compile(rf"{PAD}\(\s*(?:(?P<renamed>formerly|officially|originally)\b|(?P<label>\w+):)?(?P<pad>{PAD})")
CLOSES = re.compile(rf"{PAD}\)")
LANGUAGES = frozenset("Arabic Bengali Catalan English Hebrew Hindi Latin Persian Sanskrit Tamil Urdu Welsh".split())
"""Those that are not a country's adjective."""


def join_stated(source: str, spans: Sequence[Span], names: Mapping[int, Name], clusters: Clusters) -> set[Key]:
    """Join each name with the other that is given for it. Returns those others, which do not name their entity.

    One that is given for several entities, or is short for a third name, joins nothing.
    """
    longest: dict[int, int] = defaultdict(int)
    for index, name in names.items():
        longest[clusters.find(index)] = max(longest[clusters.find(index)], len(name.key))
    claims: dict[int, dict[int, tuple[Name, Name]]] = defaultdict(dict)
    for first, other in _stated(source, spans, names):
        claims[clusters.find(other)][clusters.find(first)] = names[first], names[other]

    secondary = set()
    for alias, owners in claims.items():
        (owner, (name, given)), *rivals = owners.items()
        if owner != alias and not rivals and longest[alias] == len(given.key) and clusters.join(owner, alias):
            secondary.add((name if _abbreviates(name, given) else given).key)
    return secondary


def _stated(source: str, spans: Sequence[Span], names: Mapping[int, Name]) -> Iterator[tuple[int, int]]:
    order = list(names)
    # In "Tallinn (German: Reval)" the language is a name between the two.
    for first, other in (pair for step in (1, 2) for pair in zip(order, order[step:], strict=False)):
        name, alias, gap = names[first], names[other], (spans[first].end_char, spans[other].start_char)
        if name.kind != alias.kind or name.kind in ("", "TIME", "NUM") or name.country or alias.country:
            continue
        bracket = BRACKET.fullmatch(source, *gap)
        closed = CLOSES.match(source, spans[other].end_char) is not None
        if STATED.fullmatch(source, *gap) or (bracket and _holds_alias(bracket, name, alias, closed=closed)):
            yield first, other


def _holds_alias(bracket: re.Match[str], name: Name, alias: Name, *, closed: bool) -> bool:
    """Brackets also hold a parent company, an actor, a region or a source, so they need a further sign."""
    if label := bracket["label"]:
        return label in LANGUAGES or country_named(label) not in ("", label)
    if not closed or (bracket["renamed"] and name.kind == "PER"):
        return False
    other_script = all(letter > "\u036f" for letter in alias.text if letter.isalpha())
    quoted = bool(bracket["pad"].strip()) and name.kind != "PER"
    return bool(bracket["renamed"]) or quoted or other_script or _abbreviates(alias, name) or _abbreviates(name, alias)


def _abbreviates(short: Name, long: Name) -> bool:
    """Whether an acronym's letters occur in order in a name that begins as it does."""
    letters = iter("".join(long.key))
    return short.is_acronym and short.key[0][0] == long.key[0][0] and all(letter in letters for letter in short.key[0])
