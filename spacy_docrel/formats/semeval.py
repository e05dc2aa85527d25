"""The text files of SemEval-2010 Task 8: a sentence with two tagged nominals, then its label."""

import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import Scheme
from ..files.errors import located
from ..files.reading import read_lines
from .draft import Draft

SENTENCE = re.compile(r'(\d+)\s+"(.*)"')
TAG = re.compile(r"<(/?e[12])>")
LABEL = re.compile(r"Other|([^\s(]+)\s*\(\s*(e[12])\s*,\s*(?!\2)(e[12])\s*\)")


def read_semeval(path: Path, nlp: Language) -> Iterator[Doc]:
    """A sentence that no label follows has unknown facts."""
    draft = None
    for place, line in read_lines(path):
        if sentence := SENTENCE.fullmatch(line.strip()):
            if draft:
                yield draft.finish(openings=())
            with located(place):
                draft = _sentence(sentence[2], nlp, sentence[1], place)
        elif draft and draft.facts is None and (label := LABEL.fullmatch(line.strip())):
            draft.facts = []
            if label[1]:
                draft.add_fact(label[2], label[1], label[3])
        elif not line.lstrip().startswith("Comment"):
            raise ValueError(
                f"{place}: expected a numbered sentence in quotes, then one label such as Cause-Effect(e2,e1) "
                "or Other, then a comment."
            )
    if draft:
        yield draft.finish(openings=())


def _sentence(tagged: str, nlp: Language, doc_id: str, place: str) -> Draft:
    parts = TAG.split(tagged)
    pieces, tags = parts[::2], parts[1::2]
    if sorted(tags) != ["/e1", "/e2", "e1", "e2"]:
        raise ValueError("a sentence has one <e1>...</e1> and one <e2>...</e2>.")
    offsets = dict(zip(tags, accumulate(map(len, pieces)), strict=False))
    draft = Draft.from_text("".join(pieces), nlp, doc_id, place)
    for key in ("e1", "e2"):
        draft.add_mention(key, offsets[key], offsets[f"/{key}"], "")
    draft.facts, draft.pairs, draft.scheme = None, [("e1", "e2"), ("e2", "e1")], Scheme(single_label=True)
    return draft
