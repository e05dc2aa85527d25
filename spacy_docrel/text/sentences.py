"""Sentence boundaries for a Doc that has none."""

import re
from collections.abc import Sequence

from spacy.pipeline import Sentencizer
from spacy.tokens import Token

TERMINALS = frozenset(Sentencizer.default_punct_chars)
CLOSERS = frozenset("\"'”’»)]」』）")
BLANK_LINE = re.compile(r"\n\s*\n")


def find_sentence_starts(words: Sequence[Token], gaps: Sequence[str]) -> list[bool]:
    """Whether each word opens a sentence, given the text that lies before each.

    spaCy's sentencizer would leave an opening quote in the sentence before it, and run on past
    a blank line and past an abbreviation that ends its sentence. A single line break ends nothing.
    """
    starts = []
    last = ""
    for word, gap in zip(words, gaps, strict=True):
        text = word.text
        if not last or BLANK_LINE.search(gap):
            opens = True
        elif last[-1] not in TERMINALS or text[0].islower() or text[0] in TERMINALS:
            opens = False
        elif last[0] in TERMINALS:
            opens = bool(gap) or (not last.isascii() and text not in CLOSERS)
        else:
            opens = bool(gap) and word.is_title and word.is_stop  # "Acme Inc. She", but not "Dr. Okafor"
        starts.append(opens)
        if gap or text not in CLOSERS or opens:
            last = text
    return starts
