"""Which part of a mention is a name, and which name stands for an entity."""

from collections import Counter
from collections.abc import Iterable

from spacy.tokens import Span

ARTICLES = frozenset({"the", "a", "an"})
POSSESSIVES = frozenset({"'s", "’s", "'", "’"})
PRONOUNS = frozenset(
    "i me my mine myself you your yours yourself he him his himself she her hers herself it its itself "
    "we us our ours ourselves they them their theirs themselves who whom whose which that this".split()
)


def known_id(kb_id: str) -> str:
    """Entity linkers, spaCy's among them, write "NIL" where they find nothing."""
    return "" if kb_id == "NIL" else kb_id


def is_pronoun(text: str) -> bool:
    """Capitals tell "US" and "WHO" from "us" and "who"."""
    return text.lower() in PRONOUNS and (len(text) == 1 or not text.isupper())


def trim(span: Span, *, opens_sentence: bool) -> Span:
    """Drop outer whitespace, a leading article and a trailing possessive.

    An article that is capitalised within a sentence belongs to the name, as in "at The Hague".
    """
    if len(span) == 1:
        return span
    tokens = [token for token in span if not token.is_space]
    if len(tokens) > 1 and tokens[-1].lower_ in POSSESSIVES and tokens[0].text not in "'‘":
        tokens.pop()
    if len(tokens) > 1 and (tokens[0].lower_ if opens_sentence else tokens[0].text) in ARTICLES:
        tokens.pop(0)
    if not tokens or len(tokens) == len(span):
        return span
    return Span(span.doc, tokens[0].i, tokens[-1].i + 1, label=span.label, kb_id=span.kb_id)


def fullest_name(names: Iterable[str]) -> str:
    """The longest name that is no pronoun, on one line."""
    lines = (" ".join(name.split()) for name in names)
    return max(lines, key=lambda name: (not is_pronoun(name), len(name), not name.isupper()), default="")


def commonest(values: Iterable[str]) -> str:
    """The most frequent value that is not empty; the first among equals."""
    counts = Counter(filter(None, values))
    return max(counts, key=counts.__getitem__, default="")
