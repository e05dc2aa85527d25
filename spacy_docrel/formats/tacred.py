"""TACRED's JSON: one sentence and one ordered pair an example."""

from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import Scheme
from ..files.errors import located
from ..files.reading import Record, read_array
from .draft import Draft
from .fields import integer, items, string
from .parses import set_parse
from .tokens import join_sentences

BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
NO_RELATION = ("no_relation", "Other")


def read_tacred(path: Path, nlp: Language) -> Iterator[Doc]:
    for number, (place, record) in enumerate(read_array(path, "example"), start=1):
        with located(place):
            doc = _example(record, nlp, string(record.get("id")) or f"{path.stem}:{number}", place)
        yield doc


def _example(record: Record, nlp: Language, doc_id: str, place: str) -> Doc:
    if "token" not in record:
        raise ValueError("the key 'token' is missing. Copies of TACRED that rename it also count positions otherwise.")
    words = [BRACKETS.get(word, word.strip()) for word in items(record, "token", str)]
    draft = Draft(join_sentences([words], nlp.vocab), doc_id, place)
    for role in ("subj", "obj"):
        label = string(record.get(f"{role}_type"))
        draft.add_tokens(role, integer(record[f"{role}_start"]), integer(record[f"{role}_end"]) + 1, label)
    draft.pairs, draft.scheme = [("subj", "obj")], Scheme(single_label=True)
    if (label := string(record["relation"])) not in NO_RELATION:
        draft.add_fact("subj", label, "obj")
    doc = draft.finish(openings=())
    if heads := [integer(head) for head in items(record, "stanford_head", object)]:
        labels = items(record, "stanford_deprel", str) or ["dep"] * len(heads)
        set_parse(doc, [head - 1 if head else i for i, head in enumerate(heads)], labels)
    return doc
