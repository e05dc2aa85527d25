"""Why the model reported a fact."""

from dataclasses import dataclass
from functools import cache
from itertools import chain, cycle

import numpy as np
import torch
from spacy.tokens import Span, Token

from ..annotations import Annotation, Entity, Relation, read_annotation
from ..annotations.views import view_entity
from ..graph import Window
from ..graph.rewriting import Reading, rewrite
from ..models import RelationModel
from ..models.network import collate
from ..models.wrapper import Question
from ..text import Words
from .extraction import Extraction

STRANGERS = ("Tavo", "Morik", "Elun", "Sefa", "Brano")


@dataclass(frozen=True)
class Explanation:
    bridges: tuple[tuple[Entity, float], ...]
    """Entities that link the two, each with how far the score falls when it is hidden. The largest comes first."""
    sentences: tuple[tuple[Span, float], ...]
    """The relation's `sentence_weights`."""
    words: tuple[Token, ...]
    """The words that survived, for an architecture that prunes them."""


def explain(relation: Relation, extraction: Extraction) -> Explanation:
    if not relation.head.mentions or not relation.tail.mentions:
        raise ValueError(f"{relation!r} has an entity with no mention, so no model can have found it.")
    doc = relation.head.mentions[0].doc
    annotation = read_annotation(doc, extraction.key) or Annotation()
    model, decoder = extraction.model, extraction.decoder.for_entities(annotation)
    entities = [view_entity(doc, record) for record in annotation.entities]
    if relation.head not in entities or relation.tail not in entities:
        raise ValueError(f"{relation!r} is not among the Doc's doc._.{extraction.key}_relations.")
    ends = sorted(map(entities.index, (relation.head, relation.tail)))
    [words] = model.predict([doc])
    everything = extraction.ask(words, annotation, cache(lambda: model.encode([words])[0]))

    # As in decoding, the fact may come from its own order, or from the other if it is undirected or has an inverse.
    label, head = relation.label, entities.index(relation.head)
    reverse = label if label in decoder.schema.scheme.undirected else dict(decoder.constraints.inverse).get(label)
    options = [
        (question._replace(pairs=pair[None]), decoder.schema.label_id(name))
        for question in everything
        for pair in question.pairs[(np.sort(question.window.entities[question.pairs]) == ends).all(1)]
        if (name := label if question.window.entities[pair[0]] == head else reverse)
    ]
    if not options:
        raise ValueError(f"The model never compares the entities of {relation!r}.")

    def score(question: Question, column: int) -> float:
        return float(decoder.scores(model.score([question], -np.inf)[0], alone=len(everything) == 1)[0, column])

    question, column = max(options, key=lambda option: score(*option))
    whole = score(_hiding(None, question, model), column)
    drops = {
        entities[question.window.entities[i]]: round(whole - score(_hiding(i, question, model), column), 4)
        for i in _links(question.window, *question.pairs[0])
    }
    bridges = sorted(drops.items(), key=lambda bridge: -bridge[1])
    return Explanation(tuple(bridges), relation.sentence_weights, _kept_words(model, question, words))


def _links(window: Window, head: int, tail: int) -> list[int]:
    """The entities on the shortest chains of shared sentences that lead from head to tail through another."""
    from scipy.sparse.csgraph import shortest_path

    neighbours = window.sentence_gaps() == 0
    neighbours[head, tail] = neighbours[tail, head] = False
    steps = shortest_path(neighbours, indices=[head, tail])
    on_the_way = (steps.sum(0) == steps[0, tail]) & steps.all(0) & np.isfinite(steps[0, tail])
    return np.flatnonzero(on_the_way).tolist()


def _hiding(entity: int | None, question: Question, model: RelationModel) -> Question:
    """The window's text by itself, in which an entity's mentions are strangers with made-up names."""
    window = question.window
    own = window.mention_entity == entity
    spans = list(map(range, window.mention_start[own], window.mention_end[own]))
    names = {span.start: [name] for span, name in zip(spans, cycle(STRANGERS), strict=False)}
    window = window if entity is None else window.split(entity)
    words, window = rewrite(question.words, window, names, {}, set(chain(*spans)))
    return Question(words, question.entities, lambda: model.encode([words])[0], window, question.pairs)


@torch.no_grad()
def _kept_words(model: RelationModel, question: Question, words: Words) -> tuple[Token, ...]:
    if not model.shim.blueprint.architecture.prunes:
        return ()
    [(read, window, _)] = model.readings(question) or [Reading(words, question.window, np.zeros(1, dtype=int))]
    scores, _ = model.network(*collate(model.encode([read]), [window], [question.pairs]))
    if scores.kept_words is None:
        return ()
    tokens = read.tokens[window.words][scores.kept_words[0].cpu().numpy()]
    return tuple(words.doc[token] for token in tokens.tolist() if token >= 0)
