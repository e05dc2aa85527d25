from collections.abc import Callable, Iterable, Sequence

from spacy.tokens import Span

from ..annotations import EntityRecord, Mention
from ..annotations.names import commonest, fullest_name, is_pronoun, known_id
from ..text import Words
from .aliases import AliasJoiner
from .clusters import Clusters
from .coreference import ChainResolver, read_chains
from .names import Key, Name
from .stated import join_stated
from .subjects import carry_subjects

Linker = Callable[[Sequence[Span]], Iterable[Iterable[int]]]
"""Gives the indices of the names that mean one entity."""


def group_mentions(
    words: Words, mentions: Sequence[Span], *, coreference: bool, link: Linker | None = None
) -> tuple[EntityRecord, ...]:
    """Join mentions, given in text order, by `kb_id`, then by coreference chains, then by aliases or by `link`.

    Pronouns that nothing ties to a name form no entity.
    """
    spans = list(mentions)
    texts = [words.source[span.start_char : span.end_char] for span in spans]
    names = {i: Name.from_span(spans[i], text) for i, text in enumerate(texts) if not is_pronoun(text)}
    clusters = Clusters()
    first_with_id: dict[str, int] = {}
    for i, span in enumerate(spans):
        kb_id = known_id(span.kb_id_)
        clusters.add(kb_id=kb_id, gender=names[i].gender if i in names and not kb_id else "")
        if kb_id:
            clusters.join(i, first_with_id.setdefault(kb_id, i))

    resolver = ChainResolver(mentions)
    for chain in read_chains(words.doc) if coreference else ():
        known, references = resolver.resolve(chain)
        if known:
            spans += references
            for index in [*known, *(clusters.add() for _ in references)]:
                clusters.join(known[0], index)

    secondary: set[Key] = set()
    if link is None:
        AliasJoiner(words, mentions, names, clusters).join()
        secondary = join_stated(words.source, mentions, names, clusters)
    elif named := list(names):
        for first, *others in link([spans[i] for i in named]):
            for other in others:
                clusters.join(named[first], named[other])
    groups = (members for members in clusters.sets() if not names.keys().isdisjoint(members))
    return carry_subjects(words, [_entity(members, spans, names, secondary) for members in groups])


def _entity(members: list[int], spans: list[Span], names: dict[int, Name], secondary: set[Key]) -> EntityRecord:
    """secondary: the names that were given for another, and so do not name the entity however long they are."""
    named = [i for i in members if i in names]
    named = [i for i in named if names[i].key not in secondary] or named
    mentions = {
        (spans[i].start_char, spans[i].end_char): Mention(
            spans[i].start_char, spans[i].end_char, spans[i].label_, i in names
        )
        for i in reversed(members)
    }
    fullest = max(named, key=lambda i: len(names[i].key))
    return EntityRecord(
        commonest(names[i].country for i in named) or fullest_name(names[i].text for i in named),
        commonest(spans[i].label_ for i in named if len(names[i].key) == len(names[fullest].key)),
        tuple(sorted(mentions.values())),
        commonest(known_id(spans[i].kb_id_) for i in members),
    )
