import sys
from pathlib import Path

import pytest
from spacy.util import load_config, load_model_from_config
from support import ROOT, marked

import spacy_docrel
from spacy_docrel.corpora.ray_data import run_on_ray
from spacy_docrel.formats.rows import read_rows

USES = {
    ("rdflib", "rdf"): spacy_docrel.to_rdf,
    ("networkx", "networkx"): spacy_docrel.to_networkx,
    ("dgl", "dgl"): spacy_docrel.to_dgl,
    ("IPython.display", "jupyter"): lambda doc: spacy_docrel.render(doc, jupyter=True),
    ("pyarrow.parquet", "parquet"): lambda _: list(read_rows(None, Path("texts.parquet"), ())),
    ("ray", "ray"): lambda _: run_on_ray([], None, None, address=None, workers=1, gpu=False, jsonl=False),
    ("spacy_transformers", "transformers"): lambda _: load_model_from_config(
        load_config(ROOT / "configs/listener.cfg"), auto_fill=True
    ),
}


@pytest.mark.parametrize(("module", "extra"), USES)
def test_a_missing_extra_gives_its_install_command(module, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=rf'pip install "\.\[{extra}\]"'):
        USES[module, extra](marked("[Ada|a|PER] left [Acme|b|ORG].", facts="a left b"))
