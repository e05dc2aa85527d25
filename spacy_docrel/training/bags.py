"""From documents to bags: for each entity pair, all the sentences of a corpus that name both."""

import random
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import permutations

from spacy.tokens import Doc

from ..annotations import Annotation, EntityRecord, Fact, read_annotation
from .passage import Passage, Token


@dataclass
class Bag:
    sentences: list[tuple[Passage, int, int, tuple[int, int]]] = field(default_factory=list)
    """Each as a document, a range of its tokens, and the head and the tail there."""
    kb_ids: dict[str, str] = field(default_factory=dict)
    """Of its labels."""
    complete: bool = True

    def to_passage(self) -> Passage:
        tokens: list[Token] = []
        ends: dict[int, EntityRecord] = {}
        for passage, first, stop, pair in self.sentences:
            shift = len(tokens) - first
            tokens += [*passage.tokens[first : stop - 1], passage.tokens[stop - 1]._replace(space=True)]
            for role, index in enumerate(pair):
                entity = passage.annotation.entities[index]
                inside = (m for m in entity.mentions if first <= m.start and m.end <= stop)
                moved = tuple(m._replace(start=m.start + shift, end=m.end + shift) for m in inside)
                earlier = ends.get(role, entity._replace(mentions=()))
                ends[role] = earlier._replace(mentions=earlier.mentions + moved)
        facts = tuple(Fact(0, label, 1, kb_id) for label, kb_id in sorted(self.kb_ids.items()))
        return Passage(
            tuple(tokens), Annotation(tuple(ends.values()), facts, complete=self.complete, labelled_pairs=((0, 1),))
        )


def make_bags(docs: Iterable[Doc], negatives_per_positive: float | None = None) -> Iterator[Doc]:
    """One Doc for each ordered, labelled pair that shares a sentence. Entities are matched by `kb_id`, or else by name.

    A bag has each fact that any document gives its pair. Bags without facts are sampled, with a fixed seed.
    """
    bags: dict[tuple[str, str], Bag] = defaultdict(Bag)
    for doc in docs:
        gold = read_annotation(doc)
        if gold is None or gold.facts is None:
            raise ValueError(f"The document {doc.text[:60]!r} has no gold relations.")
        passage, names = Passage.from_doc(doc, gold), [entity.identity for entity in gold.entities]
        labelled = set(gold.labelled_pairs or ())
        for first, stop in passage.sentences:
            order = passage.annotation.mention_order
            inside = order[bisect_left(order, (first,)) : bisect_left(order, (stop,))]
            present = {i for _, end, i in inside if end <= stop}
            for head, tail in permutations(sorted(present), 2):
                if names[head] != names[tail] and (gold.labelled_pairs is None or (head, tail) in labelled):
                    bag = bags[names[head], names[tail]]
                    bag.sentences.append((passage, first, stop, (head, tail)))
                    bag.complete &= gold.complete
        for fact in gold.facts:
            bags[names[fact.head], names[fact.tail]].kb_ids[fact.label] = fact.kb_id
            if fact.label in gold.scheme.undirected:
                bags[names[fact.tail], names[fact.head]].kb_ids[fact.label] = fact.kb_id
    filled = [bag for bag in bags.values() if bag.sentences]
    related, unrelated = [bag for bag in filled if bag.kb_ids], [bag for bag in filled if not bag.kb_ids]
    if negatives_per_positive is not None:
        wanted = min(len(unrelated), round(negatives_per_positive * len(related)))
        unrelated = random.Random(0).sample(unrelated, wanted)
    return (bag.to_passage().to_doc(doc.vocab) for bag in related + unrelated)
