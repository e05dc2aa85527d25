"""Sentence boundaries for a Doc that has none."""

import re
from collections.abc import Sequence

from spacy.pipeline import Sentencizer
from spacy.vocab import Vocab

TERMINALS = frozenset(Sentencizer.default_punct_chars)
CLOSERS = frozenset("\"'”’»)]」』）")
BLANK_LINE = re.compile(r"\n\s*\n")


def find_sentence_starts(words: Sequence[str], gaps: Sequence[str], vocab: Vocab) -> list[bool]:
    """Whether each word opens a sentence, given the text that lies before each.

    spaCy's sentencizer would leave an opening quote in the sentence before it, and run on past
    a blank line and past an abbreviation that ends its sentence. A single line break ends nothing.
    """
    starts = []
    last = ""
    for text, gap in zip(words, gaps, strict=True):
        if not last or (len(gap) > 1 and BLANK_LINE.search(gap)):
            opens = True
        elif last[-1] not in TERMINALS or text[0].islower() or text[0] in TERMINALS:
            opens = False
        elif last[0] in TERMINALS:
            opens = bool(gap) or (not last.isascii() and text not in CLOSERS)
        else:
            opens = bool(gap) and text.istitle() and vocab[text].is_stop  # "Acme Inc. She", but not "Dr. Okafor"
        starts.append(opens)
        if gap or text not in CLOSERS or opens:
            last = text
    return starts
