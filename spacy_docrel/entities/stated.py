"""Other names that the text itself gives, as in "Kelso Marine, also known as Northline"."""

import re
from collections.abc import Iterator, Mapping, Sequence

from spacy.tokens import Span

from .names import Name

QUOTE = r"""[\s"'“”‘’]*+"""
USUALLY = "also|better|best|commonly|popularly|often|sometimes|simply|officially|formerly|previously|originally"
KNOWN = r"(?:known|referred\s+to)\s+(?:simply\s+)?as|titled|spelled|spelt|abbreviated(?:\s+as|\s+to)?"
ANYWHERE = rf"(?:(?:{USUALLY})\s+)+(?:{KNOWN})|a\.?k\.?a\.?|alias|n[ée]e"
AFTER_COMMA = rf"(?:(?:{USUALLY})\s+)+called"
IN_BRACKETS = rf"(?:(?:{USUALLY})\s+)*(?:{KNOWN}|called|named)|{USUALLY}|or|born|,|(?-i:[A-Z][a-z]+):"
ANOTHER_NAME = re.compile(
    rf"{QUOTE}(?:(?:[,(]\s*)?(?:{ANYWHERE})|,\s*{AFTER_COMMA}|\(\s*(?:{IN_BRACKETS}))(?:{QUOTE}the\b)?{QUOTE}",
    re.IGNORECASE,
)
OPENS, CLOSES = re.compile(rf"{QUOTE}\({QUOTE}"), re.compile(rf"{QUOTE}\)")
REACH = 2
"""How many names back the first one may lie: in "Tallinn (German: Reval)" the language is between them."""


def stated_aliases(source: str, spans: Sequence[Span], names: Mapping[int, Name]) -> Iterator[tuple[int, int]]:
    """The index of a name, and that of the other name which is given for it."""
    order = list(names)
    for first, other in (pair for step in range(REACH) for pair in zip(order, order[step + 1 :], strict=False)):
        kind, gap = names[first].kind, (spans[first].end_char, spans[other].start_char)
        if kind != names[other].kind or kind in ("", "TIME", "NUM") or names[first].country or names[other].country:
            continue
        # Bare brackets after a person or a place more often hold an actor or a region.
        bracketed = kind in ("ORG", "MISC") and OPENS.fullmatch(source, *gap)
        if ANOTHER_NAME.fullmatch(source, *gap) or (bracketed and CLOSES.match(source, spans[other].end_char)):
            yield first, other
