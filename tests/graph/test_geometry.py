import torch
from support import graph_of, marked

from spacy_docrel.graph.geometry import closest_mentions, name_overlap, rivals_between, signed_log_bucket


def test_the_closest_mentions_share_a_sentence_if_any_do():
    graph, _ = graph_of(marked("Meet [Ada|a|PER].", "[Ben|b|PER] has long been fond of [Ada|a|PER]."))
    head, tail = closest_mentions(graph)
    assert (head[0, 0, 1], tail[0, 0, 1]) == (2, 1)
    assert (head[0, 1, 0], tail[0, 1, 0]) == (1, 2)


def test_name_overlap_ignores_case_and_references():
    doc = marked("[York|a|LOC], [New york|b|LOC], [New Delhi|c|LOC] and [Rome|d|LOC], [the new one|d].")
    assert name_overlap(graph_of(doc)[0])[0].tolist() == [[4, 2, 0, 0], [3, 4, 1, 0], [0, 1, 4, 0], [0, 0, 0, 4]]


def test_rivals_have_the_type_of_the_first():
    graph, _ = graph_of(marked("[Ada|a|PER] [Ben|b|PER] [Cy|c|PER] [Acme|d|FIRM]"))
    head, tail = closest_mentions(graph)
    assert rivals_between(graph, head, tail)[0, 0, 3] == 2
    assert rivals_between(graph, tail, head)[0, 0, 3] == 0


def test_distance_buckets():
    distances = torch.tensor([0, 1, 2, 3, 4, 255, 256, 5000])
    assert (signed_log_bucket(distances, 9) - 9).tolist() == [0, 1, 2, 2, 3, 8, 9, 9]
    assert (9 - signed_log_bucket(-distances, 9)).tolist() == [0, 1, 2, 2, 3, 8, 9, 9]


def test_across_sentences_the_earlier_mention_is_the_closest():
    graph, _ = graph_of(marked("[Reed|a|PER] is a chemist.", "He lives in [Leeds|b|LOC].", "[Reed|a|PER] likes it."))
    head, tail = closest_mentions(graph)
    assert head[0, 0, 1] == tail[0, 1, 0] == 0
