"""Annotation tools relate mentions. This joins the mentions into entities, and lifts the relations to those."""

from collections.abc import Hashable, Iterable

from ..annotations.names import known_id
from ..entities.clusters import Clusters
from .draft import Draft, DraftEntity


def relate_mentions(draft: Draft, head: Hashable, label: str, tail: Hashable) -> None:
    """The sentences of the two mentions are the fact's evidence."""
    for key in (head, tail):
        if key not in draft.entities:
            raise ValueError(f"a relation points to {key}, which is not a mention of this document.")
    draft.add_fact(head, label, tail, [draft.entities[key].mentions[0][:2] for key in (head, tail)])


def join_mentions(draft: Draft, same_entity: Iterable[str] = (), *, merge_names: bool = False) -> None:
    """Join by knowledge-base id, by the relations that mean "the same entity", and optionally by name and type."""
    labels, clusters = set(same_entity), Clusters()
    keys = list(draft.entities)
    for entity in draft.entities.values():
        entity.kb_id = known_id(entity.kb_id)
    index = {key: clusters.add(kb_id=draft.entities[key].kb_id) for key in keys}
    for head, label, tail, _ in draft.facts or ():
        if label in labels and not clusters.join(index[head], index[tail]):
            draft.note("Skipped", "links between mentions with different knowledge-base ids")
    firsts: dict[Hashable, int] = {}
    for key, entity in draft.entities.items():
        names = [(draft.text[m.start : m.end], m.label) for m in entity.mentions if m.named and merge_names]
        for trait in filter(None, [entity.kb_id, *names]):
            clusters.join(index[key], firsts.setdefault(trait, index[key]))
    roots = {key: keys[clusters.find(index[key])] for key in keys}
    for key, root in roots.items():
        if key != root:
            _absorb(draft.entities[root], draft.entities.pop(key))
    if draft.facts:
        draft.facts = [(roots[h], label, roots[t], cited) for h, label, t, cited in draft.facts if label not in labels]


def _absorb(entity: DraftEntity, other: DraftEntity) -> None:
    entity.mentions += other.mentions
    entity.kb_id = entity.kb_id or other.kb_id
