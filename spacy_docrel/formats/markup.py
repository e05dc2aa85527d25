"""A format to type by hand: one sentence a line with its mentions marked, then a line of facts.

# an optional title
[Marit Ouvrard|a|PER] left [Kelso Marine|b|ORG].
[She|a] now lives in [Lyon|c|LOC].
= a employer b 0; a residence c 0,1
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import Annotation, EntityRecord, Fact, Mention, Offsets, write_annotation
from ..annotations.names import commonest, fullest_name
from ..files.errors import located
from ..files.reading import number_lines
from .tokens import fit_tokens
from .wikidata import inverse_facts, label_and_id, reverse

MENTION = re.compile(r"\[([^\[\]|]*[^\[\]|\s][^\[\]|]*)\|\s*(\w+)\s*(?:\|\s*([\w-]+)\s*)?\]")
BROKEN_MENTION = re.compile(r"\[[^\]]*\||\|[^\[]*\]")
FACT = re.compile(r"(\w+)\s+(\S+)\s+(\w+)(?:\s+(\d+(?:\s*,\s*\d+)*))?")


def read_markup(path: Path, nlp: Language) -> Iterator[Doc]:
    draft = _Draft()
    for number, spaced in number_lines(path):
        line = spaced.strip()
        with located(f"{path}, line {number}"):
            if line.startswith("="):
                doc, draft = draft.finish(line[1:], nlp, f"{path.stem}:{number}"), _Draft()
                yield doc
            elif line == "#" or line.startswith("# "):
                draft.require_finished()
            else:
                draft.add_sentence(line)
    with located(f"{path}, last line"):
        draft.require_finished()


@dataclass
class _Draft:
    text: str = ""
    sentences: list[Offsets] = field(default_factory=list)
    mentions: dict[str, list[Mention]] = field(default_factory=lambda: defaultdict(list))

    def require_finished(self) -> None:
        if self.sentences:
            raise ValueError('the document above has no line of facts. If it has none, end it with a bare "=".')

    def add_sentence(self, line: str) -> None:
        if broken := BROKEN_MENTION.search(MENTION.sub("", line)):
            raise ValueError(f"{broken[0]!r} is not a whole mention. Write [text|entity|TYPE].")
        self.text += " " if self.text else ""
        start, done = len(self.text), 0
        for match in MENTION.finditer(line):
            self.text += line[done : match.start()]
            name, entity, label = match[1].strip(), match[2], match[3] or ""
            self.mentions[entity].append(Mention(len(self.text), len(self.text) + len(name), label, bool(label)))
            self.text += name
            done = match.end()
        self.text += line[done:]
        self.sentences.append((start, len(self.text)))

    def finish(self, line: str, nlp: Language, doc_id: str) -> Doc:
        if not self.sentences:
            raise ValueError('these facts follow no text. Put all of a document\'s facts on one line, between ";".')
        entities = tuple(self._entity(name, mentions) for name, mentions in self.mentions.items())
        cited: dict[Fact, set[Offsets]] = defaultdict(set)
        for fact in (self._fact(item.strip()) for item in line.split(";") if item.strip()):
            cited[fact._replace(evidence=())].update(fact.evidence)
        stated = [fact._replace(evidence=tuple(sorted(evidence))) for fact, evidence in cited.items()]
        facts = {fact[:3]: fact for fact in [*_implied(stated, entities), *stated]}
        mentions = [mention for entity in entities for mention in entity.mentions]
        doc = fit_tokens(nlp.tokenizer(self.text), mentions, (start for start, _ in self.sentences))
        write_annotation(doc, Annotation(entities, tuple(sorted(facts.values())), id=doc_id))
        return doc

    def _entity(self, name: str, mentions: list[Mention]) -> EntityRecord:
        names = [self.text[m.start : m.end] for m in mentions if m.named]
        if not names:
            raise ValueError(f"no mention of entity {name} has a type. Write one as [text|{name}|TYPE].")
        return EntityRecord(fullest_name(names), commonest(m.label for m in mentions), tuple(mentions))

    def _fact(self, item: str) -> Fact:
        match = FACT.fullmatch(item)
        if not match:
            raise ValueError(f'{item!r} is not a fact. Write head, relation, tail and sentences: "a employer b 0,1".')
        head, name, tail, cited = match.groups("")
        for entity in (head, tail):
            if entity not in self.mentions:
                raise ValueError(f"the fact {item!r} names entity {entity}, which this document does not mark.")
        numbers = sorted({int(number) for number in re.findall(r"\d+", cited)})
        if numbers and numbers[-1] >= len(self.sentences):
            raise ValueError(f"the fact {item!r} cites a sentence past the last, which is {len(self.sentences) - 1}.")
        label, kb_id = label_and_id(name)
        order = list(self.mentions)
        return Fact(order.index(head), label, order.index(tail), kb_id, 1.0, tuple(self.sentences[i] for i in numbers))


def _implied(facts: list[Fact], entities: tuple[EntityRecord, ...]) -> Iterator[Fact]:
    """The inverses of Wikidata's relations, which a writer need not spell out."""
    yield from inverse_facts(facts)
    for fact in facts:
        if fact.kb_id == "P131" and entities[fact.head].label == entities[fact.tail].label == "LOC":
            yield reverse(fact, "P150")
