from collections.abc import Iterable

import numpy as np

from ..annotations import EntityRecord
from ..text import Ints, Words
from .schema import Schema


def locate_entities(words: Words, entities: Iterable[EntityRecord], schema: Schema) -> list[Ints]:
    """For each entity, (mention, 3): the first word, the stop and the type of each mention that names it."""
    located = []
    for entity in entities:
        named = [mention for mention in entity.mentions if mention.named]
        types = np.array([schema.type_id(mention.label) for mention in named], dtype=np.int64)
        located.append(np.column_stack([*words.locate([(m.start, m.end) for m in named]), types]))
    return located
