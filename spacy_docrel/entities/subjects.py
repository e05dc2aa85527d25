"""Keeping hold of a long text's subject."""

from collections.abc import Sequence

from ..annotations import EntityRecord, Mention
from ..text import Words
from .kinds import kind_of

REACH = 150
"""Words over which the model itself can tell who is meant."""
OPENING = 3
"""A mention within this many words of its sentence's start is taken for the grammatical subject."""
REFERENCES = {"he": "he", "his": "he", "him": "he", "she": "she", "her": "she", "company": "it", "firm": "it"}
KINDS = {"he": "PER", "she": "PER", "it": "ORG"}


def carry_subjects(words: Words, entities: Sequence[EntityRecord]) -> tuple[EntityRecord, ...]:
    """Add "she", "he" or "the company" as a mention where its entity was last named too long ago.

    Such a word belongs to the subject that it last followed closely. It is left alone when
    another entity of that kind is named in the same sentence or the one before.
    """
    if len(words) <= REACH:
        return tuple(entities)
    mentions = [(m.start, m.end, i) for i, entity in enumerate(entities) for m in entity.mentions]
    ranges = zip(*(x.tolist() for x in words.locate([mention[:2] for mention in mentions])), mentions, strict=True)
    entity_at = {word: mention[2] for first, stop, mention in ranges for word in range(first, stop)}
    sentences, openings = words.sentences.tolist(), words.sentence_bounds.tolist()

    last_word: dict[int, int] = {}  # by entity
    last_sentence: dict[str, int] = {}  # by kind
    subjects: dict[str, int] = {}  # by kind
    owners: dict[str, int] = {}  # by reference
    added: dict[int, list[Mention]] = {}
    for word, text in enumerate(words.texts):
        sentence = sentences[word]
        if word in entity_at:
            entity = entity_at[word]
            kind = kind_of(entities[entity].label)
            last_word[entity], last_sentence[kind] = word, sentence
            if word < openings[sentence] + OPENING or kind not in subjects:
                subjects[kind] = entity
            continue
        reference = REFERENCES.get(text.lower(), "")
        kind = KINDS.get(reference, "")
        if not reference or kind not in subjects or (reference == "it" and words.texts[word - 1].lower() != "the"):
            continue
        is_free = subjects[kind] not in owners.values()  # Who was "she" does not become "he".
        if is_free and (reference not in owners or sentences[last_word[subjects[kind]]] >= sentence - 1):
            owners[reference] = subjects[kind]
        if reference in owners and word - last_word[owners[reference]] > REACH and last_sentence[kind] < sentence - 1:
            added.setdefault(owners[reference], []).append(Mention(*words.offsets(word, word + 1), named=False))
    return tuple(e._replace(mentions=tuple(sorted((*e.mentions, *added.get(i, ()))))) for i, e in enumerate(entities))
