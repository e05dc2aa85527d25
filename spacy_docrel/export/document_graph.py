"""A Doc's mentions, entities and sentences as a typed DGL graph."""

from collections.abc import Iterable, Sequence
from types import ModuleType
from typing import TYPE_CHECKING

import torch
from spacy.tokens import Doc

from ..annotations import DEFAULT_KEY, Annotation
from ..annotations.views import span_at
from ..entities.kinds import LABELS, kind_of
from ..files.errors import require
from ..text import Words
from .documents import require_annotation

if TYPE_CHECKING:
    from dgl import DGLGraph

KINDS = ("", *LABELS)
"""What an entity's "kind" indexes."""


def to_dgl(docs: Doc | Iterable[Doc], *, key: str = DEFAULT_KEY, labels: Iterable[str] | None = None) -> "DGLGraph":
    """The graph of a Doc, or the batched graph of several. Each relation label is an edge type between entities.

    labels: those edge types, so that every graph has the same ones. By default, the labels in these Docs.
    """
    dgl = require("dgl", extra="dgl", only="Python 3.11 on Linux")
    docs = [docs] if isinstance(docs, Doc) else list(docs)
    if not docs:
        raise ValueError("to_dgl needs at least one Doc.")
    annotations = [require_annotation(doc, key, facts=False) for doc in docs]
    found = {fact.label for annotation in annotations for fact in annotation.facts or ()}
    wanted = found if labels is None else set(labels)
    if found - wanted:
        raise ValueError(f"The Docs have relations that `labels` lacks: {', '.join(sorted(found - wanted))}.")
    graphs = [_build(dgl, doc, annotation, wanted) for doc, annotation in zip(docs, annotations, strict=True)]
    return graphs[0] if len(graphs) == 1 else dgl.batch(graphs)


def _build(dgl: ModuleType, doc: Doc, annotation: Annotation, labels: set[str]) -> "DGLGraph":
    words, mentions = Words.from_doc(doc), annotation.mention_order
    bounds = words.sentence_bounds
    sentence, mention = torch.arange(len(bounds) - 1), torch.arange(len(mentions))
    entity_of = _indices([entity for _, _, entity in mentions])
    sentence_of = torch.from_numpy(words.sentences[words.locate([(start, end) for start, end, _ in mentions])[0]])
    edges = {
        ("mention", "refers_to", "entity"): (mention, entity_of),
        ("entity", "mentioned_as", "mention"): (entity_of, mention),
        ("mention", "occurs_in", "sentence"): (mention, sentence_of),
        ("sentence", "holds", "mention"): (sentence_of, mention),
        ("sentence", "next_sentence", "sentence"): (sentence[:-1], sentence[1:]),
        ("sentence", "previous_sentence", "sentence"): (sentence[1:], sentence[:-1]),
    }
    facts = {label: [fact for fact in annotation.facts or () if fact.label == label] for label in labels}
    for label, stated in facts.items():
        edges["entity", label, "entity"] = _indices([f.head for f in stated]), _indices([f.tail for f in stated])
    graph = dgl.heterograph(
        edges, {"mention": len(mention), "entity": len(annotation.entities), "sentence": len(sentence)}
    )

    spans = [span_at(doc, start, end) for start, end, _ in mentions]
    graph.nodes["mention"].data["start"] = _indices([span.start for span in spans])
    graph.nodes["mention"].data["end"] = _indices([span.end for span in spans])
    graph.nodes["sentence"].data["start"] = torch.from_numpy(words.tokens[bounds[:-1]])
    graph.nodes["sentence"].data["end"] = torch.from_numpy(words.tokens[bounds[1:] - 1] + 1)
    graph.nodes["entity"].data["kind"] = _indices([KINDS.index(kind_of(e.label)) for e in annotation.entities])
    for label, stated in facts.items():
        graph.edges["entity", label, "entity"].data["score"] = torch.tensor([f.score for f in stated]).float()
    return graph


def _indices(values: Sequence[int]) -> torch.Tensor:
    return torch.tensor(values, dtype=torch.long)
