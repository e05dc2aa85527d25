import pickle

import numpy as np
import pytest
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import BLANK

from spacy_docrel.layers.encoders.pieces import PieceCutter
from spacy_docrel.models.encoders import build_bilstm_encoder, build_cnn_encoder, build_transformer_encoder
from spacy_docrel.text import Words


@pytest.fixture(scope="module")
def cutter(tiny_transformer):
    assets = build_transformer_encoder(tiny_transformer).build(None).assets()
    return pickle.loads(pickle.dumps(PieceCutter(assets["tokenizer"], stretch=12, overlap=4)))


def spelled(cutter, text):
    pieces = cutter(Words.from_doc(BLANK(text)))
    by_word = np.split(pieces.ids.flatten()[pieces.members], pieces.counts.cumsum()[:-1])
    return ["".join(cutter.tokenizer.id_to_token(i).removeprefix("##") for i in ids) for ids in by_word]


@given(st.lists(st.text("xyzq", min_size=1, max_size=30), min_size=1, max_size=20))
def test_every_word_keeps_its_own_pieces_across_stretches(cutter, words):
    assert spelled(cutter, " ".join(words)) == words
    ids = cutter(Words.from_doc(BLANK(" ".join(words)))).ids
    assert ids.shape[1] <= 12
    assert set(ids[:, 0]) == {2} and set(ids[:, -1]) == {3}


def test_a_literal_special_token_is_text(cutter):
    assert spelled(cutter, "[SEP]") == ["[", "sep", "]"]


def test_case_is_kept_for_an_uncased_model(cutter):
    assert cutter(Words.from_doc(BLANK("Ada works , ADA"))).cases.tolist() == [[0, 2, 1, 0, 3, 0]]


def test_static_vectors_fall_back_to_lower_case_and_start_unchanged():
    nlp = spacy.blank("en")
    nlp.vocab.set_vector("ada", np.ones(3, dtype="f"))
    encoder = build_bilstm_encoder(width=3, static_vectors=True).build(None)
    assert encoder([Words.from_doc(nlp("Ada left"))])[0].tolist() == [[1, 1, 1], [0, 0, 0]]
    with pytest.raises(ValueError, match="static vectors of width 3"):
        encoder([Words.from_doc(BLANK("Ada left"))])


@pytest.mark.parametrize("build", [build_bilstm_encoder, build_cnn_encoder])
def test_padding_changes_neither_states_nor_summary(build):
    context = build(width=4, hidden_width=3).build(None).context().eval()
    inputs, mask = torch.randn(2, 9, 4), torch.arange(9) < torch.tensor([[5], [9]])
    padded, alone = context(inputs, mask), context(inputs[:1, :5], mask[:1, :5])
    torch.testing.assert_close(padded[:1, :5], alone)
    torch.testing.assert_close(context.summarise(padded, mask)[:1], context.summarise(alone, mask[:1, :5]))


@pytest.mark.parametrize("frozen", [False, True])
def test_a_projection_sets_the_width_and_always_learns(tiny_transformer, frozen):
    encoder = build_transformer_encoder(tiny_transformer, width=7, frozen=frozen).build(None)
    [states] = encoder([Words.from_doc(BLANK("Ada left"))])
    states.sum().backward()
    assert states.shape == (2, encoder.width) == (2, 7)
    assert encoder.projection.weight.grad.any()
