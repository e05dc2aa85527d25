"""English conventions for names: what is the same name, and how a name gets shortened."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from spacy.tokens import Span

from .countries import country_named
from .kinds import kind_of

Key = tuple[str, ...]

GENDERS = dict.fromkeys(["mr", "sir", "lord"], "male") | dict.fromkeys(["mrs", "ms", "miss", "dame", "lady"], "female")
TITLES = frozenset({*GENDERS, "dr", "prof", "professor", "rev", "president", "senator", "judge"})
GENERATIONS = frozenset({"jr", "sr", "jnr", "snr", "ii", "iii", "iv"})
SYNONYMS = {"&": "and", "corporation": "corp", "incorporated": "inc", "limited": "ltd", "company": "co"}
LEGAL_FORMS = frozenset(
    "inc corp co ltd llc llp lp plc gmbh ag sa sas spa srl nv bv ab as asa oy oyj kk pty pte".split()
)
LONGEST_SHORTENED = 12
NON_NUMERIC_PUNCTUATION = re.compile(r"[.,\"“”](?!(?<=\d[.,])\d)")


@dataclass(frozen=True)
class Name:
    text: str
    key: Key
    """Equal for two spellings of one name."""
    kind: str
    initials: str
    is_acronym: bool
    gender: str = ""
    country: str = ""

    @classmethod
    def from_span(cls, span: Span, text: str) -> Self:
        kind = kind_of(span.label_)
        words = split_name(text)
        key, country = plain_words(words, kind)
        gender = ""
        if kind == "PER":
            before = [token.lower_.rstrip(".") for token in span.doc[max(0, span.start - 1) : span.start]]
            after = [token.lower_.rstrip(".") for token in span.doc[span.end : span.end + 2] if token.text != ","]
            gender = next((GENDERS[word] for word in [*before, *map(str.casefold, words[:-1])] if word in GENDERS), "")
            key += [word for word in after[:1] if word in GENERATIONS]
        initials = "".join(word[0] for word in words if word[0].isupper()).casefold()
        return cls(text, tuple(key), kind, initials, len(words) == 1 and words[0].isupper(), gender, country)

    def certain_forms(self) -> Iterator[Key]:
        """The name without its legal form."""
        key = self.key
        while len(key) > 1 and key[-1] in LEGAL_FORMS | {"and"}:
            key = key[:-1]
            yield key

    def acronyms(self) -> Iterator[Key]:
        if len(self.key) > 1 and self.kind not in ("TIME", "NUM") and not self.country:
            every_word = ("".join(word[0] for word in key) for key in (self.key, *self.certain_forms()))
            yield from ((letters,) for letters in {self.initials, *every_word} if len(letters) > 1)

    def likely_forms(self) -> Iterator[Key]:
        """A person's surname, first name, both without the middle, or initials; an organisation's first words."""
        key = self.key
        if not 1 < len(key) <= LONGEST_SHORTENED:
            return
        if self.kind == "ORG":
            yield from (key[:stop] for stop in range(1, len(key)))
        elif self.kind == "PER" and key[-1] in GENERATIONS:
            yield from (key[-2:-1], key[-2:])  # Without the suffix, the full name may be the parent's.
        elif self.kind == "PER":
            yield from (key[start:] for start in range(1, len(key)))
            yield from ((word, key[-1]) for word in key[:-2])
            yield key[:1]
            initials = tuple(word[0] for word in key[:-1])
            yield from ((*initials, key[-1]), (initials[0], key[-1]), (key[0], *initials[1:], key[-1]))


def plain_words(words: list[str], kind: str) -> tuple[list[str], str]:
    """A name's words in one spelling and without a person's titles, and the country that it names, if any."""
    country = country_named(" ".join(words)) if kind == "LOC" else ""
    plain = [SYNONYMS.get(word, word) for word in map(str.casefold, split_name(country) or words)]
    while kind == "PER" and len(plain) > 1 and plain[0] in TITLES:
        del plain[0]
    return plain, country


def split_name(text: str) -> list[str]:
    words = (
        NON_NUMERIC_PUNCTUATION.sub("", unicodedata.normalize("NFC", text).replace("’", "'")).split() or text.split()
    )
    return words[1:] if len(words) > 1 and words[0].lower() == "the" else words
