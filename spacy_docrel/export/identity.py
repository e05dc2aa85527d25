"""When a name means the same thing in every document."""

import re
from functools import cache
from unicodedata import normalize
from urllib.parse import quote

from ..annotations.names import is_pronoun
from ..entities.kinds import kind_of
from ..entities.names import GENERATIONS, plain_words, split_name

PARTICLES = frozenset("al bin da de del della der di dos du el ibn la le st ten ter van von".split())
YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")


def shared_name(text: str, label: str) -> str:
    """The type and the name, in one spelling. Empty for a name that only its own document can explain."""
    kind, words = _type(label), split_name(text)
    if not words or is_pronoun(text):
        return ""
    words, _ = plain_words(words, kind)
    if kind in ("PER", "") and not _is_full_name(words):
        return ""
    if kind == "TIME":
        if not YEAR.search(text):
            return ""  # "last year", "5 March"
        if len(words) == 3 and words[0].isalpha() and words[1].isdigit():
            words[:2] = words[1], words[0]  # "March 5, 1990"
    return f"{kind}:{' '.join(words)}"


@cache
def _type(label: str) -> str:
    """In capitals and without a colon, so that no name's id can equal an id of another sort."""
    label = normalize("NFKC", label).strip()
    return kind_of(label) or quote(label.upper())


def _is_full_name(words: list[str]) -> bool:
    """More than one initial must precede the surname: "J. K. Okafor", but not "J. Okafor" or "van Okafor Jr."."""
    *given, _ = [word for word in words if word not in GENERATIONS] or [""]
    return sum(len(word) for word in given if word not in PARTICLES) > 1
