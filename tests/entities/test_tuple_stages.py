import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform
from support import BLANK

from spacy_docrel.annotations import EntityRecord, Mention
from spacy_docrel.entities import phrases as phrases_module
from spacy_docrel.entities.linkage import Linkage
from spacy_docrel.entities.phrases import Phrases
from spacy_docrel.entities.shortlist import Shortlist
from spacy_docrel.entities.tuples import choose_evidence, list_candidates
from spacy_docrel.features.likeness import describe_pairs
from spacy_docrel.text import Words
from spacy_docrel.text.sections import Layout

ROLES = [(label.lower(), label) for label in "ABCD"]


def groups(clusters):
    return sorted(np.flatnonzero(clusters == own).tolist() for own in set(clusters))


@pytest.mark.parametrize("cut", [0.5, None])
def test_blocks_are_found_and_few_items_do_not_fail(cut):
    blocks = np.array([0, 1, 2, 0, 1, 2, 2])
    same = (blocks[:, None] == blocks)[np.triu_indices(7, 1)]
    assert groups(Linkage(cut=cut).cluster(same)) == groups(blocks)
    words = Words.from_doc(BLANK("one two"))
    for count, same, expected in (0, [], []), (1, [], [[0]]), (2, [0.9], [[0, 1]]), (2, [0.1], [[0], [1]]):
        phrases = Phrases.from_mentions(words, [(i, i + 1, 1) for i in range(count)])
        assert [own.tolist() for own in Linkage(cut=cut).cluster_mentions(phrases, np.array(same))] == expected


@given(st.integers(3, 9), st.integers(0, 99))
def test_the_silhouette_search_equals_the_obvious_one(size, seed):
    same = np.random.default_rng(seed).random(size * (size - 1) // 2)
    distances = squareform(1 - same)

    def silhouette(i, clusters):
        own = clusters == clusters[i]
        a = distances[i, own].sum() / max(own.sum() - 1, 1)
        b = min(distances[i, clusters == other].mean() for other in set(clusters) - {clusters[i]})
        return (b - a) / max(a, b) if own.sum() > 1 else 0

    cuts = cut_tree(linkage(1 - same, "complete"), range(2, size)).T
    best = max(cuts, key=lambda clusters: sum(silhouette(i, clusters) for i in range(size)))
    assert groups(Linkage(cut=None).cluster(same)) == groups(best)


def test_phrases_are_compared_within_a_type_and_a_bounded_block(monkeypatch):
    words = Words.from_doc(BLANK("a A b c d e"))
    mentions = [(i, i + 1, type_id) for i, type_id in enumerate([1, 2, 1, 2, 1, 1])]
    assert Phrases.from_mentions(words, mentions).pairs.tolist() == [[0, 1], [0, 3], [0, 4], [1, 3], [1, 4], [3, 4]]
    monkeypatch.setattr(phrases_module, "COMPARED_AT_ONCE", 2)
    assert Phrases.from_mentions(words, mentions).pairs.tolist() == [[0, 1], [3, 4]]


def test_links_are_counted_by_mention_and_only_where_labelled():
    words = Words.from_doc(BLANK("x x y z z"))
    clusters = [np.array([(i, i + 1, 0) for i in own]) for own in ([0, 2], [1], [3], [4])]
    linked, labelled = Phrases.from_clusters(words, clusters).count_links(clusters, [True, False, False, False])
    assert (linked.tolist(), labelled.tolist()) == ([1, 0, 0], [2, 2, 2])


def test_likeness_is_symmetric_and_finite():
    words = Words.from_doc(BLANK("Deep Gravel Nets (DGN) beat ( ) and 3"))
    mentions = [(0, 3, 1), (4, 5, 1), (7, 9, 1), (10, 11, 1), (0, 6, 1)]
    forward, backward = (next(describe_pairs(Phrases.from_mentions(words, own))) for own in (mentions, mentions[::-1]))
    assert np.isfinite(forward).all()
    np.testing.assert_allclose(forward[0], backward[-1], atol=1e-6)


def test_candidates():
    labels = list("AABCCCDD")
    assert [len(list_candidates(labels, ROLES, arity)) for arity in (4, 2)] == [12, 23]
    assert len(list_candidates(list("AACD"), ROLES, 4)) == 0
    assert list_candidates(list("AA"), [("x", "A"), ("y", "A")], 2)[:, :2].tolist() == [[0, 1], [1, 0]]


def test_the_shortlist():
    scores = [("A", 0.9), ("A", 0.8), ("A", 0.7), ("B", 0.2), ("B", 0.1), ("C", 0.01), *[("D", 1.0)] * 3]
    entities = [EntityRecord("", label, (Mention(0, 1),), saliency=score) for label, score in scores]
    assert Shortlist(0.5, per_type=2)(entities) == [0, 1, 3, 6, 7, 8]
    assert Shortlist(0.5, per_type=9, floor=1)(entities) == [0, 1, 2, 6, 7, 8]


def test_evidence_covers_every_entity_with_near_sentences():
    assert choose_evidence([np.array(own) for own in ([0, 7], [3, 7], [1, 9, 30])]) == [7, 9]


@given(st.lists(st.lists(st.integers(1, 120), min_size=1, max_size=8), min_size=1, max_size=5))
def test_chunks_cover_the_text_and_keep_sentences_whole(paragraphs):
    text = "\n\n".join(" ".join("So " * length + "." for length in own) for own in paragraphs)
    words, sections, chunks = Layout.from_words(Words.from_doc(BLANK(text)))
    assert np.diff(sections).tolist() == [sum(own) + len(own) for own in paragraphs]
    assert (chunks[0], chunks[-1]) == (0, len(words)) and set(chunks) <= set(words.sentence_bounds)
    assert min(20, len(words)) <= np.diff(chunks).min() and np.diff(chunks).max() <= 300 + 121
