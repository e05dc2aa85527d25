"""`spacy project run`, in a copy of the project."""

import json
import shutil
import zipfile

from support import ROOT, TEN, run_python


def test_train_evaluate_and_package(tmp_path, monkeypatch):
    shutil.copy(ROOT / "project.yml", tmp_path)
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    shutil.copy(TEN, tmp_path / "my data.txt")
    variables = ["--vars.train", "my data.txt", "--vars.dev", "my data.txt"]
    monkeypatch.setenv("SPACY_CONFIG_OVERRIDES", "--training.max_steps 60 --training.eval_frequency 60")
    for command in ("train", "evaluate", "package"):
        run_python("-m", "spacy", "project", "run", command, tmp_path, *variables, timeout=400)
    assert json.loads((tmp_path / "metrics/dev.json").read_text())["rel_f"] == 1

    [wheel] = tmp_path.glob("packages/*/dist/en_relations-0.1.0-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    assert "Requires-Dist: spacy_docrel" in next(tmp_path.glob("site/*.dist-info/METADATA")).read_text()
    program = "import spacy; print(*spacy.load('en_relations')('Kai Berg is a native of Malmo.')._.doc_relations)"
    assert "'Kai Berg', 'born_in', 'Malmo'" in run_python("-c", program, cwd=tmp_path / "site")
