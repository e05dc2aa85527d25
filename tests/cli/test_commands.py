import json
import re
import shutil
import sys

import pytest
import spacy
from spacy.language import Language
from support import ROOT, TEN
from typer.testing import CliRunner

from spacy_docrel.annotations import read_annotation
from spacy_docrel.cli import app, main
from spacy_docrel.corpora import extract_texts
from spacy_docrel.formats import read_docbin
from spacy_docrel.formats.texts import Text
from spacy_docrel.models.weights import Weights

SMALL = ROOT / "tests/data/format_1/pipeline"
BORN = "Elena Varsany was born in Budapest."


def run(*arguments, status=0, **options):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, **options)
    assert result.exit_code == status, result.output
    return result


def rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def corpus(tmp_path):
    run("convert", "--from", "markup", "--select", ":5", TEN, tmp_path / "five.spacy")
    return tmp_path / "five.spacy"


def test_extract_locates_every_fact(tmp_path):
    text = "Zoë says:\r\n" + BORN
    (tmp_path / "a.txt").write_bytes(text.encode("utf-8-sig"))
    (tmp_path / ".hidden").mkdir()
    (tmp_path / ".hidden/copy.txt").write_text(BORN)
    (tmp_path / "b.jsonl").write_text(json.dumps({"id": 7, "text": BORN}) + "\n\n" + json.dumps({"text": ""}))
    first, second, third = rows(run("extract", tmp_path))
    assert (first["id"], second["id"], third["id"]) == (str(tmp_path / "a.txt"), 7, f"{tmp_path}/b.jsonl:3")
    [fact] = [fact for fact in second["relations"] if fact["kb_id"] == "P19"]
    assert (fact["head"], fact["label"], fact["tail"]) == ("Elena Varsany", "place_of_birth", "Budapest")
    assert fact["evidence"] == [{"text": BORN, "start": 0, "end": len(BORN)}]
    assert second["entities"][fact["tail_index"]]["mentions"] == [{"text": "Budapest", "start": 26, "end": 34}]
    assert first["entities"][-1]["mentions"][0]["start"] == 26 + len("Zoë says:\n")


def test_extract_reads_standard_input():
    [plain] = rows(run("extract", "-", input=BORN))
    [line] = rows(run("extract", "-", "--jsonl", input=json.dumps({"id": "-", "text": BORN})))
    assert plain == line and plain["relations"]


def test_a_bad_record_is_named_and_loses_no_other(tmp_path):
    lines = [
        b'{"text": "One."}',
        b"{oops",
        b'{"body": "x"}',
        b'{"text": "\xe9"}',
        rb'{"text": "\ud800"}',
        b'{"text": "Two."}',
    ]
    (tmp_path / "in.jsonl").write_bytes(b"\n".join([*lines, json.dumps({"text": "x" * 1_000_001}).encode()]))
    result = run("extract", tmp_path / "in.jsonl", status=1)
    assert len(rows(result)) == 2
    for message in (
        "line 2: ",
        "line 3: the key 'text' is missing",
        "line 4: this is not UTF-8",
        "line 5: ",
        "over the limit",
    ):
        assert message in result.stderr


@Language.component("fussy")
def fussy(doc):
    if "Two" in doc.text:
        raise ValueError("No twos.")
    return doc


@pytest.mark.parametrize("n_process", [1, 2])
def test_a_document_that_fails_in_the_pipeline_loses_no_other(n_process):
    nlp, errors = spacy.blank("en"), []
    nlp.add_pipe("fussy")
    texts = [Text(i, "Two." if i in (1, 399) else "One.") for i in range(400)]
    results = extract_texts(nlp, "doc", [*texts, ValueError("Unreadable.")], errors.append, n_process)
    assert [result["id"] for result in results] == [0, *range(2, 399)]
    assert sorted(errors) == ["1: No twos.", "399: No twos.", "Unreadable."]


def test_extract_shows_a_terminal_a_table_and_no_control_characters(tmp_path, capsys, monkeypatch):
    text = "Ada Okafor works for\r\nKelso Marine \x1b[2J\x9b[red]:smile:\u202e."
    records = [{"id": "\x1b]0;a\x07", "text": text}, {"text": ""}, {"id": "\x1b[1m", "text": "x" * 1_000_001}]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, records)))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TTY_COMPATIBLE", "0")  # The table's own styles would hide a leak.
    monkeypatch.setenv("COLUMNS", "200")
    assert app(["extract", str(tmp_path / "in.jsonl"), "--model", str(SMALL)], standalone_mode=False) == 1
    printed, errors = capsys.readouterr()
    assert (printed + errors).replace("\n", "").isprintable()
    assert printed.startswith(r"\x1b]0;a\x07") and "No relations found." in printed
    assert re.search(r"\nAda Okafor +works for .* [01]\.\d\d +Ada Okafor works for Kelso Marine", printed)
    assert r"\x1b[2J\x9b[red]:smile:\u202e" in printed and r"\x1b[1m: 1,000,001" in errors


def test_convert_writes_docred_and_reads_it_back(corpus, tmp_path):
    run("convert", "--from", "spacy", corpus, tmp_path / "five.json")
    assert (
        "5 documents"
        in run("convert", "--from", "docred", "--partial", tmp_path / "five.json", tmp_path / "again.spacy").stdout
    )
    for first, again in zip(
        *(read_docbin(path, spacy.vocab.Vocab()) for path in (corpus, tmp_path / "again.spacy")), strict=True
    ):
        assert read_annotation(again).facts == read_annotation(first).facts
        assert (read_annotation(first).complete, read_annotation(again).complete) == (True, False)


def test_bad_input_gives_one_line_and_keeps_the_old_output(corpus, tmp_path, monkeypatch):
    before = corpus.read_bytes()
    (tmp_path / "bad.txt").write_text(TEN.read_text() + "\n[Ada|a|PER] left.\n= a knows b")
    monkeypatch.setattr(
        sys, "argv", ["spacy-docrel", "convert", "--from", "markup", str(tmp_path / "bad.txt"), str(corpus)]
    )
    with pytest.raises(SystemExit, match=r"^Error: .*bad\.txt, line \d+: .*entity b"):
        main()
    assert corpus.read_bytes() == before


def test_evaluate(corpus, tmp_path):
    printed = run("evaluate", corpus, "--model", SMALL, "--train", corpus, "--output", tmp_path / "scores.json").stdout
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert (scores["rel_f"], scores["rel_ign_f"], scores["rel_auc"]) == pytest.approx((1, 0, 1 - 1 / 10))
    assert "Inter-sentence F1" in printed and "works_for" in printed


def test_a_file_without_labels_can_be_predicted_but_not_scored(corpus, tmp_path):
    run("convert", "--from", "spacy", corpus, tmp_path / "five.json")
    records = json.loads((tmp_path / "five.json").read_text())
    gold = {(record["title"], f["h"], f["t"], f["r"]) for record in records for f in record.pop("labels")}
    (tmp_path / "five.json").write_text(json.dumps(records))
    run("convert", "--from", "docred", tmp_path / "five.json", corpus)
    with pytest.raises(ValueError, match="nothing to score"):
        run("evaluate", corpus, "--model", SMALL)
    run("predict", corpus, tmp_path / "out.json", "--model", SMALL)
    assert {
        (f["title"], f["h_idx"], f["t_idx"], f["r"]) for f in json.loads((tmp_path / "out.json").read_text())
    } == gold


def test_tune_replaces_a_threshold_setting(corpus, tmp_path):
    spacy.load(SMALL, config={"components.doc_relations.threshold": 1.0}).to_disk(tmp_path / "strict")
    run("tune", corpus, tmp_path / "strict", "--model", tmp_path / "strict", "--precision", 0.9)
    assert 0 < spacy.load(tmp_path / "strict").get_pipe("doc_relations").threshold < 1


def test_complete_adds_soft_labels_and_keeps_the_gold_ones(tmp_path):
    (tmp_path / "partial.txt").write_text(
        "[Ada Okafor|a|PER], born in [Lyon|b|LOC], married [Ben Marsh|c|PER].\n= a P26 c 0"
    )
    run("convert", "--from", "markup", "--partial", tmp_path / "partial.txt", tmp_path / "partial.spacy")
    run("complete", tmp_path / "partial.spacy", tmp_path / "complete.spacy")
    [doc] = read_docbin(tmp_path / "complete.spacy", spacy.vocab.Vocab())
    spouse, born = (doc._.doc_relations.filter(label=label, entity="Ada Okafor")[0] for label in ("P26", "P19"))
    assert (spouse.score, len(spouse.evidence), born.evidence) == (1, 1, ())
    assert 0.5 < born.score < 1 and read_annotation(doc).complete


@pytest.mark.parametrize("line", ["evaluate FILE --output FILE", "bags FOLDER FILE", "complete FOLDER FILE"])
def test_no_output_replaces_the_corpus(corpus, line):
    with pytest.raises(ValueError, match="would overwrite an input"):
        run(*({"FILE": corpus, "FOLDER": corpus.parent}.get(word, word) for word in line.split()))


def test_a_failed_save_leaves_the_tuned_pipeline_as_it_was(corpus, tmp_path, monkeypatch):
    folder = shutil.copytree(SMALL, tmp_path / "model")
    before = {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}

    def fail(*arguments, **options):
        raise OSError("The disk is full.")

    monkeypatch.setattr(Weights, "to_bytes", fail)
    with pytest.raises(OSError, match="full"):
        run("tune", corpus, folder, "--model", folder)
    assert {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")} == before


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere a file's name must be Unicode.")
def test_a_file_name_that_is_not_utf_8(tmp_path):
    (tmp_path / "caf\udce9.txt").write_text(BORN)
    assert [row["id"] for row in rows(run("extract", tmp_path))] == [f"{tmp_path}/caf\\xe9.txt"]


def test_nil_is_no_knowledge_base_id(tmp_path):
    entities = [{"text": name, "kb_id": "NIL"} for name in ("Ada", "Acme")]
    (tmp_path / "in.jsonl").write_text(json.dumps({"text": "Ada left Acme.", "entities": entities}))
    run("convert", "--from", "jsonl", tmp_path / "in.jsonl", tmp_path / "out.spacy")
    [doc] = read_docbin(tmp_path / "out.spacy", spacy.blank("en").vocab)
    assert [(entity.text, entity.kb_id) for entity in doc._.doc_entities] == [("Ada", ""), ("Acme", "")]
