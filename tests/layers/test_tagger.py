import numpy as np

from spacy_docrel.layers.tagger import decode_mentions


def test_decoding_splits_at_begin_and_votes_on_the_type():
    tags = 9 * np.eye(3)[["OBI".index(tag) for tag in "IOBIIBO"]]
    types = np.eye(3)[[1, 0, 2, 1, 2, 1, 0]]
    assert decode_mentions(tags, types) == [(0, 1, 1), (2, 5, 2), (5, 6, 1)]
