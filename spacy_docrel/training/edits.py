"""Random changes to a passage that keep its facts true."""

import random
from collections import Counter, defaultdict, deque

from ..annotations import EntityRecord, Mention
from ..entities.countries import country_named
from ..entities.kinds import kind_of
from .passage import Passage

RARE_SHARE = 0.006
SUBJECT_PRONOUNS = (frozenset({"he", "his", "him"}), frozenset({"she", "her"}))


class NameSwapper:
    """Replaces the rare word in a name, throughout a passage, by that of a name seen earlier.

    The model then cannot learn facts by heart, while "University of" and first names still give their hints.
    """

    def __init__(self, rate: float) -> None:
        self.rate = rate
        self.passages = 0
        self.counts: Counter[str] = Counter()
        self.pools: dict[str, deque[str]] = defaultdict(lambda: deque(maxlen=5000))

    def __call__(self, passage: Passage) -> Passage:
        words = [token.text for token in passage.tokens]
        present = {word.lower() for word in words}
        self.passages += 1
        self.counts.update(present)
        entities = [e for e in passage.annotation.entities if kind_of(e.label) not in ("LOC", "TIME", "NUM")]
        swaps: dict[str, str] = {}
        for entity in entities:
            if rare := self._rare_word(entity, words):
                self.pools[entity.label].append(rare)
                other = random.choice(self.pools[entity.label])
                if random.random() < self.rate and other.lower() not in present:
                    swaps[rare] = other
                    present.add(other.lower())
        names = {i for entity in entities for i in _name_tokens(entity)}
        return passage.with_words([swaps.get(word, word) if i in names else word for i, word in enumerate(words)])

    def _rare_word(self, entity: EntityRecord, words: list[str]) -> str:
        first_names = int(kind_of(entity.label) == "PER")
        options = [word for m in entity.mentions if m.named for word in words[m.start + first_names : m.end]]
        options = [word for word in options if word.istitle() and len(word) > 2 and not country_named(word)]
        rarest = min(options, key=lambda word: self.counts[word.lower()], default="")
        return rarest if self.counts[rarest.lower()] <= 1 + RARE_SHARE * self.passages else ""


def _name_tokens(entity: EntityRecord) -> list[int]:
    return [i for mention in entity.mentions if mention.named for i in range(mention.start, mention.end)]


def confuse_types(passage: Passage, rate: float) -> Passage:
    """Give entities another's type, or none. The mentions keep theirs, since the tagger learns from those."""
    entities = passage.annotation.entities
    labels = sorted({"", *(entity.label for entity in entities)})
    return passage.with_entities(
        [e._replace(label=random.choice(labels)) if random.random() < rate else e for e in entities]
    )


def without_references(passage: Passage) -> Passage:
    """As the text arrives when the pipeline has no coreference model. An entity with no name keeps its pronouns."""
    entities = passage.annotation.entities
    return passage.with_entities(
        [e._replace(mentions=tuple(m for m in e.mentions if m.named) or e.mentions) for e in entities]
    )


def with_references(passage: Passage) -> Passage:
    """Keep the marked pronouns. If none is marked and the text opens with a person, its main pronoun is theirs."""
    entities = list(passage.annotation.entities)
    mentions = [(mention, i) for i, entity in enumerate(entities) for mention in entity.mentions]
    if not mentions or not all(mention.named for mention, _ in mentions):
        return passage
    opening, subject = min(mentions)
    people = sum(kind_of(entity.label) == "PER" for entity in entities)
    is_biography = opening.start == 0 and len(passage.tokens) > 100
    if kind_of(entities[subject].label) != "PER" or not (is_biography or people == 1):
        return passage
    taken = {i for entity in entities for i in _name_tokens(entity)}
    free = [(i, token.text.lower()) for i, token in enumerate(passage.tokens) if i not in taken]
    places = max(([i for i, word in free if word in pronouns] for pronouns in SUBJECT_PRONOUNS), key=len)
    references = (Mention(i, i + 1, named=False) for i in places)
    entities[subject] = entities[subject]._replace(mentions=tuple(sorted((*entities[subject].mentions, *references))))
    return passage.with_entities(entities)


def merge_countries(passage: Passage) -> Passage:
    """Make one entity of a country and its adjective, as the component does with raw text."""
    entities = passage.annotation.entities
    return passage.merged([(kind_of(e.label) == "LOC" and country_named(e.name)) or i for i, e in enumerate(entities)])


def cut_sentences(passage: Passage, most: int) -> Passage:
    """A run of at most `most` sentences."""
    sentences = passage.sentences
    length = random.randint(1, min(most, len(sentences)))
    first = random.randrange(len(sentences) - length + 1)
    return passage.excerpt(sentences[first][0], sentences[first + length - 1][1])


def share_names(first: Passage, second: Passage) -> bool:
    """Whether two texts seem to have more in common than places, dates and numbers."""

    def names(passage: Passage) -> set[str]:
        entities = (e for e in passage.annotation.entities if kind_of(e.label) not in ("LOC", "TIME", "NUM"))
        return {part for e in entities for part in (e.name.split() if kind_of(e.label) == "PER" else [e.name])}

    return not names(first).isdisjoint(names(second))


def join_passages(first: Passage, second: Passage) -> Passage:
    """Two unrelated texts as one, in which a place, date or number that both name is one entity."""
    joined = first.followed_by(second)
    return joined.merged([(entity.name, entity.label) for entity in joined.annotation.entities])


def change_case(passage: Passage) -> Passage:
    """Lower case throughout, as in a chat; or capitals for one entity, as in a contract or a headline."""
    words = [token.text for token in passage.tokens]
    if random.random() < 0.5 or not passage.annotation.entities:
        return passage.with_words([word.lower() for word in words])
    loud = set(_name_tokens(random.choice(passage.annotation.entities)))
    return passage.with_words([word.upper() if i in loud else word for i, word in enumerate(words)])
