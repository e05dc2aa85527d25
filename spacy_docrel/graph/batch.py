from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from .windows import Window

PAD = -1


class Pairs(NamedTuple):
    """Entity pairs, as three (pair,) index tensors. `values[pairs]` picks them from (window, entity, entity, ...)."""

    window: Tensor
    head: Tensor
    tail: Tensor


@dataclass(frozen=True)
class DocumentGraph:
    """A batch of windows as padded index tensors, with the boolean incidence matrices that follow from them.

    The fields are those of `Window`, with a leading window axis and -1 as padding.
    """

    word_sentence: Tensor
    word_form: Tensor
    word_head: Tensor
    word_dependency: Tensor
    mention_start: Tensor
    mention_end: Tensor
    mention_entity: Tensor
    mention_named: Tensor
    entity_type: Tensor
    sentences: Tensor

    @cached_property
    def word_mask(self) -> Tensor:
        return self.word_sentence != PAD

    @cached_property
    def mention_mask(self) -> Tensor:
        return self.mention_entity != PAD

    @cached_property
    def entity_mask(self) -> Tensor:
        return self.entity_type != PAD

    @cached_property
    def sentence_mask(self) -> Tensor:
        return self.sentences != PAD

    @cached_property
    def entity_pairs(self) -> Tensor:
        """(window, entity, entity), for two distinct entities."""
        return without_loops(both(self.entity_mask))

    @cached_property
    def mention_sentence(self) -> Tensor:
        """(window, mention): the sentence in which each mention starts."""
        return self.word_sentence.gather(1, self.mention_start.clamp(min=0)).where(self.mention_mask, PAD)

    @cached_property
    def mention_words(self) -> Tensor:
        """(window, mention, word)"""
        word = positions(self.word_sentence)
        return (self.mention_start[..., None] <= word) & (word < self.mention_end[..., None])

    @cached_property
    def sentence_words(self) -> Tensor:
        """(window, sentence, word)"""
        return positions(self.sentences)[:, None] == self.word_sentence[:, None]

    @cached_property
    def sentence_start(self) -> Tensor:
        """(window, sentence): each one's first word."""
        return self.sentence_words.long().argmax(-1)

    @cached_property
    def sentence_mentions(self) -> Tensor:
        """(window, sentence, mention)"""
        return positions(self.sentences)[:, None] == self.mention_sentence[:, None]

    @cached_property
    def entity_mentions(self) -> Tensor:
        """(window, entity, mention)"""
        return positions(self.entity_type)[:, None] == self.mention_entity[:, None]

    @cached_property
    def entity_names(self) -> Tensor:
        """(window, entity, mention), without pronouns and descriptions."""
        return self.entity_mentions & (self.mention_named == 1)[:, None]

    @cached_property
    def entity_words(self) -> Tensor:
        """(window, entity, word)"""
        return linked(self.entity_mentions, self.mention_words.mT)

    @cached_property
    def entity_sentences(self) -> Tensor:
        """(window, entity, sentence)"""
        return linked(self.entity_mentions, self.sentence_mentions)

    @cached_property
    def same_entity(self) -> Tensor:
        """(window, mention, mention), for two distinct mentions."""
        return without_loops(linked(self.entity_mentions.mT, self.entity_mentions.mT))

    @cached_property
    def same_sentence(self) -> Tensor:
        """(window, mention, mention), for two distinct mentions."""
        return without_loops(linked(self.sentence_mentions.mT, self.sentence_mentions.mT))

    @cached_property
    def share_sentence(self) -> Tensor:
        """(window, entity, entity), for two distinct entities."""
        return without_loops(linked(self.entity_sentences, self.entity_sentences))


def pad_windows(windows: Sequence[Window], device: torch.device) -> list[Tensor]:
    """The fields of a `DocumentGraph`, in their order."""
    columns = ([torch.from_numpy(getattr(w, field.name)).long() for w in windows] for field in fields(DocumentGraph))
    return [pad_sequence(rows, batch_first=True, padding_value=PAD).to(device) for rows in columns]


def positions(rows: Tensor) -> Tensor:
    """0, 1, 2, ... along the second axis of `rows`."""
    return torch.arange(rows.shape[1], device=rows.device)


def linked(first: Tensor, second: Tensor) -> Tensor:
    """Whether two rows have a column in common: (window, a, c) and (window, b, c) give (window, a, b)."""
    return first.float() @ second.float().mT > 0


def without_loops(adjacency: Tensor) -> Tensor:
    node = positions(adjacency)
    return adjacency & (node[:, None] != node)


def both(mask: Tensor) -> Tensor:
    """(window, node) to (window, node, node): true where both nodes are."""
    return mask[:, :, None] & mask[:, None]
