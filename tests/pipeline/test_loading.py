"""Model folders that are damaged, incomplete, newer or hostile."""

import json
from dataclasses import replace

import pytest
import spacy
from support import ROOT, examples_for, run_python, small_pipeline

from spacy_docrel.models import weights


@pytest.fixture
def folder(tmp_path):
    nlp, pipe, _ = small_pipeline()
    pipe.cfg["threshold"] = 0.25
    nlp.to_disk(tmp_path)
    return tmp_path / "doc_relations"


@pytest.mark.parametrize("name", ["cfg", "model", "constraints.txt"])
def test_a_missing_file_is_named(folder, name):
    (folder / name).unlink()
    with pytest.raises(FileNotFoundError, match=f"{name} is missing"):
        spacy.load(folder.parent)


DAMAGE = {
    "empty": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "a pointer": lambda data: b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n",
    "one byte": lambda data: data[: len(data) // 2] + bytes([data[len(data) // 2] ^ 0x80]) + data[len(data) // 2 + 1 :],
}


@pytest.mark.parametrize("name", ["cfg", "model"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_named(folder, name, damage):
    (folder / name).write_bytes(DAMAGE[damage]((folder / name).read_bytes()))
    with pytest.raises(ValueError, match=f"{name} cannot be loaded. It is damaged"):
        spacy.load(folder.parent)


def test_a_newer_folder_asks_for_an_upgrade(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(weights, "FORMAT_VERSION", 99)
        small_pipeline()[0].to_disk(tmp_path)
    with pytest.raises(ValueError, match=r"format 99.*Upgrade spacy_docrel"):
        spacy.load(tmp_path)


def test_a_pipeline_of_format_3_still_opens():
    nlp = spacy.load(ROOT / "tests/data/format_3/pipeline")
    assert nlp.evaluate(examples_for(nlp, 5))["rel_f"] == 1
    assert nlp.get_pipe("doc_relations").constraints.one_object == {"born_in"}


def test_loading_runs_no_code_of_the_folder_and_unpickles_nothing(tmp_path, tiny_transformer):
    nlp, pipe, _ = small_pipeline(
        encoder={"@architectures": "spacy_docrel.TransformerEncoder.v1", "name": tiny_transformer}
    )
    stored = pipe.model.shim.weights
    hostile = {
        "auto_map": {"AutoModel": "trap.Model"},
        "attn_implementation": f"{tmp_path}/trap",
        "_name_or_path": str(tmp_path),
    }
    pipe.model.shim.load(replace(stored, assets=stored.assets | {"config": stored.assets["config"] | hostile}))
    nlp.to_disk(tmp_path)
    (tmp_path / "trap.py").write_text("raise SystemExit('ran')")
    program = f"""
import spacy, sys, transformers.models.bert.modeling_bert
sys.addaudithook(lambda event, _: event == "pickle.find_class" and print("unpickled"))
nlp = spacy.load({json.dumps(str(tmp_path))})
print(nlp("Ada left Acme.")._.doc_relations is not None)
"""
    assert run_python("-c", program).split() == ["True"]
