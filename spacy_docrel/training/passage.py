"""An annotated Doc in a form that can be edited without breaking its annotation."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise, permutations
from typing import NamedTuple, Self

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..annotations import Annotation, EntityRecord, Mention, Offsets, write_annotation
from ..text import Words


class Token(NamedTuple):
    text: str
    space: bool
    opens_sentence: bool
    to_head: int
    dependency: str


@dataclass(frozen=True)
class Passage:
    """Here the annotation's offsets count tokens, so a token's text can change freely."""

    tokens: tuple[Token, ...]
    annotation: Annotation

    @classmethod
    def from_doc(cls, doc: Doc, annotation: Annotation) -> Self:
        openers = Words.from_doc(doc).sentence_openers
        tokens = tuple(Token(t.text, bool(t.whitespace_), t.i in openers, t.head.i - t.i, t.dep_) for t in doc)
        starts, ends = _characters(tokens)
        return cls(tokens, _moved(annotation, lambda a, b: (bisect_right(ends, a), bisect_left(starts, b))))

    def to_doc(self, vocab: Vocab) -> Doc:
        words, spaces, openings, steps, labels = (list(column) for column in zip(*self.tokens, strict=True))
        if all(labels):
            heads = [i + step if 0 <= i + step < len(words) else i for i, step in enumerate(steps)]
            doc = Doc(vocab, words=words, spaces=spaces, heads=heads, deps=labels)
        else:
            doc = Doc(vocab, words=words, spaces=spaces, sent_starts=openings)
        starts, ends = _characters(self.tokens)
        write_annotation(doc, _moved(self.annotation, lambda a, b: (starts[a], ends[b - 1])))
        return doc

    @property
    def sentences(self) -> list[tuple[int, int]]:
        """Each one's range of tokens."""
        starts = (i for i, token in enumerate(self.tokens) if i and token.opens_sentence)
        return list(pairwise([0, *starts, len(self.tokens)]))

    def with_words(self, words: Sequence[str]) -> "Passage":
        return replace(self, tokens=tuple(t._replace(text=word) for t, word in zip(self.tokens, words, strict=True)))

    def with_entities(self, entities: Sequence[EntityRecord]) -> "Passage":
        return replace(self, annotation=replace(self.annotation, entities=tuple(entities)))

    def merged(self, keys: Sequence[object]) -> "Passage":
        """Join the entities that have equal keys, and drop those whose key is None."""
        old = self.annotation
        numbers = {key: i for i, key in enumerate(dict.fromkeys(key for key in keys if key is not None))}
        entities: dict[object, EntityRecord] = {}
        for key, entity in zip(keys, old.entities, strict=True):
            if key is not None:
                first = entities.get(key, entity)
                entities[key] = first._replace(mentions=tuple(sorted({*first.mentions, *entity.mentions})))

        def renumber(head: int, tail: int) -> tuple[int, int] | None:
            kept = keys[head] is not None and keys[tail] is not None and keys[head] != keys[tail]
            return (numbers[keys[head]], numbers[keys[tail]]) if kept else None

        facts = tuple(f._replace(head=p[0], tail=p[1]) for f in old.facts or () if (p := renumber(f.head, f.tail)))
        pairs = old.labelled_pairs and tuple(p for pair in old.labelled_pairs if (p := renumber(*pair)))
        return replace(
            self, annotation=replace(old, entities=tuple(entities.values()), facts=facts, labelled_pairs=pairs)
        )

    def excerpt(self, first: int, stop: int) -> "Passage":
        """A range of tokens. A pair whose fact may rest on the text outside it becomes unlabelled."""
        old = self.annotation
        sentence = list(accumulate(token.opens_sentence for token in self.tokens))
        entities = [
            entity._replace(mentions=tuple(m for m in entity.mentions if first <= m.start and m.end <= stop))
            for entity in old.entities
        ]
        homes = [{sentence[m.start] for m in entity.mentions} for entity in entities]
        doubtful = {
            pair
            for fact in old.facts or ()
            for pair in [(fact.head, fact.tail), (fact.tail, fact.head)][: 1 + (fact.label in old.scheme.undirected)]
            if not all(first <= start and end <= stop for start, end in fact.evidence)
            or not (fact.evidence or homes[fact.head] & homes[fact.tail])
        }
        kept = [i for i, entity in enumerate(entities) if any(mention.named for mention in entity.mentions)]
        pairs = permutations(kept, 2) if old.labelled_pairs is None else old.labelled_pairs
        annotation = replace(
            old,
            entities=tuple(entities),
            facts=tuple(fact for fact in old.facts or () if (fact.head, fact.tail) not in doubtful),
            labelled_pairs=tuple(pair for pair in pairs if pair not in doubtful),
            sections=(),
        )
        passage = Passage(self.tokens[first:stop], _moved(annotation, lambda a, b: (a - first, b - first)))
        return passage.merged([i if i in kept else None for i in range(len(entities))])

    def followed_by(self, other: "Passage") -> "Passage":
        """Two texts as one, with no fact between them. Their entities stay apart."""
        ours, count = self.annotation, len(self.annotation.entities)
        theirs = _moved(other.annotation, lambda a, b: (a + len(self.tokens), b + len(self.tokens)))
        facts = tuple(fact._replace(head=fact.head + count, tail=fact.tail + count) for fact in theirs.facts or ())
        across = [(a, count + b) for a in range(count) for b in range(len(theirs.entities))]
        pairs = [*_labelled(ours), *((h + count, t + count) for h, t in _labelled(theirs))]
        annotation = Annotation(
            ours.entities + theirs.entities,
            (ours.facts or ()) + facts,
            complete=ours.complete and theirs.complete,
            scheme=ours.scheme,
            labelled_pairs=(*pairs, *across, *((tail, head) for head, tail in across)),
        )
        return Passage((*self.tokens[:-1], self.tokens[-1]._replace(space=True), *other.tokens), annotation)


def _labelled(annotation: Annotation) -> Sequence[tuple[int, int]]:
    every = permutations(range(len(annotation.entities)), 2)
    return list(every) if annotation.labelled_pairs is None else annotation.labelled_pairs


def _characters(tokens: Sequence[Token]) -> tuple[list[int], list[int]]:
    starts = list(accumulate((len(token.text) + token.space for token in tokens[:-1]), initial=0))
    return starts, [start + len(token.text) for start, token in zip(starts, tokens, strict=False)]


def _moved(annotation: Annotation, move: Callable[[int, int], Offsets]) -> Annotation:
    def moved(spans: Sequence[Offsets]) -> tuple[Offsets, ...]:
        return tuple(move(*span) for span in spans)

    facts, tuples = annotation.facts, annotation.tuples
    return replace(
        annotation,
        entities=tuple(
            entity._replace(mentions=tuple(Mention._make((*move(m.start, m.end), *m[2:])) for m in entity.mentions))
            for entity in annotation.entities
        ),
        facts=facts and tuple(fact._replace(evidence=moved(fact.evidence), weights=()) for fact in facts),
        tuples=tuples and tuple(record._replace(evidence=moved(record.evidence)) for record in tuples),
        sections=moved(annotation.sections),
    )
