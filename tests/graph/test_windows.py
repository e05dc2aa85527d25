from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from support import BLANK

from spacy_docrel.annotations import EntityRecord, Mention
from spacy_docrel.graph import WindowLimits, cut_windows
from spacy_docrel.text import Words


def windows_of(lengths, limits):
    """Sentences of the given lengths, in which every word is an entity of its own."""
    starts = [i == 0 for length in lengths for i in range(length)]
    doc = Doc(BLANK.vocab, words=["x"] * len(starts), sent_starts=starts)
    entities = [EntityRecord("x", "", (Mention(token.idx, token.idx + 1),)) for token in doc]
    return cut_windows(Words.from_doc(doc), entities, lambda label: 0, limits)


@given(st.lists(st.integers(2, 30), min_size=1, max_size=12), st.integers(4, 40), st.integers(4, 40))
def test_windows_keep_their_limits_and_join_all_neighbours(lengths, words, entities):
    windows = windows_of(lengths, WindowLimits(words, entities))
    assert all(len(window.word_form) <= words and len(window.entities) <= entities for window in windows)
    together = {pair for window in windows for pair in combinations(window.entities.tolist(), 2)}
    assert all((i, i + 1) in together for i in range(sum(lengths) - 1))


def test_a_document_that_fits_is_one_window():
    [window] = windows_of([30, 3, 7], WindowLimits(40, 40))
    assert window.sentences.tolist() == [0, 1, 2]


def test_windows_end_at_sentence_ends_and_cost_grows_linearly():
    windows = windows_of([5] * 200, WindowLimits(20, 20))
    assert all(window.words.start % 5 == 0 and len(window.word_form) == 20 for window in windows)
    assert sum(len(window.word_form) for window in windows) <= 2 * 1000


def test_sentence_gaps():
    [window] = windows_of([2, 1, 1], WindowLimits())
    assert window.sentence_gaps()[0].tolist() == [0, 0, 1, 2]


def test_single_sentences():
    windows = windows_of([3, 1, 4], WindowLimits(single_sentences=True))
    assert [window.sentences.tolist() for window in windows] == [[0], [2]]


def test_a_pile_of_mentions_is_refused():
    entities = [EntityRecord("x", "", (Mention(0, 1),))] * 100
    with pytest.raises(ValueError, match="100 mentions start at character 0"):
        cut_windows(Words.from_doc(BLANK("x y")), entities, lambda label: 0, WindowLimits())
