import pytest
import spacy
import torch
from hypothesis import settings
from support import BLANK, TEN
from thinc.api import Adam

from spacy_docrel.formats import read_markup

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def bundled_nlp():
    """Shared, so a test must leave it as it is."""
    nlp = spacy.blank("en")
    nlp.add_pipe("doc_relations")
    return nlp


@pytest.fixture(scope="session")
def tiny_transformer(tmp_path_factory):
    """The folder of a one-layer BERT with random weights."""
    from transformers import BertConfig, BertModel, BertTokenizer

    words = sorted({token.lower_ for doc in read_markup(TEN, BLANK) for token in doc})
    letters = [prefix + letter for prefix in ("", "##") for letter in "abcdefghijklmnopqrstuvwxyz[]"]
    vocabulary = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *words])
    folder = tmp_path_factory.mktemp("transformer")
    BertTokenizer(vocab={piece: i for i, piece in enumerate(vocabulary)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def optimizer():
    return Adam(0.01, use_averages=False)
