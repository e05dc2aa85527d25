"""Cases that trip relation extractors, each through the public interface."""

import csv
import json
import pickle
import warnings
from html.parser import HTMLParser

import pytest
import spacy
from spacy.cli.train import train
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example
from spacy.vocab import Vocab
from support import (
    BORN,
    EMPLOYED,
    FILLER,
    ROOT,
    TEN,
    TEXT,
    marked,
    pipeline,
    run_python,
    small_pipeline,
    stored,
    triples,
)
from typer.testing import CliRunner

import spacy_docrel
from spacy_docrel import Entity, Relation
from spacy_docrel.cli import app


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def names(doc):
    return {entity.text: [span.text for span in entity.mentions] for entity in doc._.doc_entities}


def test_a_blank_pipeline_finds_relations(bundled_nlp):
    assert {BORN, EMPLOYED} <= triples(bundled_nlp(TEXT))


def test_a_stock_pipeline_keeps_its_entities():
    pytest.importorskip("en_core_web_sm")
    nlp = spacy.load("en_core_web_sm")
    before = [(span.text, span.label_) for span in nlp(TEXT).ents]
    nlp.add_pipe("doc_relations")
    nlp.add_pipe("merge_entities")
    doc = nlp(TEXT)
    assert {BORN, EMPLOYED} <= triples(doc)
    assert [(span.text, span.label_) for span in doc.ents] == before
    assert doc.ents[0]._.doc_entity.text == "Elena Varsany"


def test_a_missing_recogniser_is_named():
    with pytest.raises(ValueError, match=r'no entity recogniser has run.*Add "ner"'):
        pipeline(mentions="ents")(TEXT)


@pytest.mark.parametrize("text", ["", " \n ", "🎉", "it rained", "Budapest"])
def test_nothing_to_find(bundled_nlp, text):
    with warnings.catch_warnings(action="error"):
        assert bundled_nlp(text)._.doc_relations == ()


def test_loading_in_a_new_process_needs_no_import(bundled_nlp, tmp_path):
    pipeline().to_disk(tmp_path)
    program = f"import spacy; print([(r, r.score) for r in spacy.load({str(tmp_path)!r})({TEXT!r})._.doc_relations])"
    assert run_python("-c", program).strip() == str([(r, r.score) for r in bundled_nlp(TEXT)._.doc_relations])


@pytest.mark.parametrize(
    "lead", [FILLER * 35, FILLER * 80, "\n" * 1000 + "x" * 5000 + ". "], ids=["edge", "late", "junk"]
)
def test_nothing_is_truncated(bundled_nlp, lead):
    [relation] = bundled_nlp(lead + TEXT + " " + FILLER * 10)._.doc_relations.filter(label="place_of_birth")
    assert (relation.head.text, relation.tail.mentions[0].start_char) == (
        "Elena Varsany",
        len(lead) + TEXT.index("Budapest"),
    )


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace(" ", "\n"),
        TEXT.replace(" for ", "\r\nfor  ") + "\r\n",
        TEXT.replace("'", "’"),
        TEXT.replace("Labs.", "Labs 🎉."),
        TEXT + " [SEP]",
        TEXT.replace(" She", " [SEP] She"),
    ],
)
def test_layout_changes_no_fact(bundled_nlp, text):
    assert triples(bundled_nlp(text)) == triples(bundled_nlp(TEXT))


@pytest.mark.parametrize(
    ("text", "apart"),
    [
        ("Steve Wozniak co-founded Apple Inc. in 1976. He designed the Apple I.", ["Apple Inc", "Apple I"]),
        ("Ada Okafor works for Kelso Marine. Ben Okafor lives in Lyon.", ["Ada Okafor", "Ben Okafor"]),
        ("Ben Marsh Sr. founded Kelso Marine. Ben Marsh Jr. lives in Lyon.", ["Ben Marsh Sr", "Ben Marsh Jr"]),
    ],
)
def test_lookalikes_are_separate_entities(bundled_nlp, text, apart):
    assert set(apart) <= {name.rstrip(".") for name in names(bundled_nlp(text))}


def test_a_country_is_named_as_one(bundled_nlp):
    facts = triples(bundled_nlp("Luc Ferrand is a French engineer, born in Lille."))
    assert ("Luc Ferrand", "country_of_citizenship", "France") in facts
    assert ("Lille", "country", "France") in facts
    assert not any("French" in fact for fact in facts)


def test_two_people_and_two_employers(bundled_nlp):
    doc = bundled_nlp("Ada Okafor works for Kelso Marine. Ben Marsh works for Tervo Labs.")
    employers = [(r.head.text, r.tail.text) for r in doc._.doc_relations.filter(label="employer")]
    assert employers == [("Ada Okafor", "Kelso Marine"), ("Ben Marsh", "Tervo Labs")]


def test_a_name_used_three_times(bundled_nlp):
    doc = bundled_nlp("Ada Okafor works for Kelso Marine. Ada Okafor is tall. Okafor works for Kelso Marine.")
    assert names(doc)["Ada Okafor"] == ["Ada Okafor", "Ada Okafor", "Okafor"]
    assert [(r.head.text, r.tail.text) for r in doc._.doc_relations.filter(label="employer")] == [
        ("Ada Okafor", "Kelso Marine")
    ]


@pytest.mark.parametrize(
    ("stated", "unstated"),
    [
        ("Ada worked for Acme.", "Ada never worked for Acme."),
        ("Acme has acquired Tervo Labs.", "Acme may acquire Tervo Labs."),
        ("Ada Okafor was born in Lyon.", "Was Ada Okafor born in Lyon?"),
    ],
)
def test_what_is_not_asserted_is_no_fact(bundled_nlp, stated, unstated):
    assert triples(bundled_nlp(stated)) and not triples(bundled_nlp(unstated))


def merged(doc):
    doc.ents = [span for entity in doc._.doc_entities for span in entity.mentions]
    return spacy.pipeline.merge_entities(doc)


@pytest.mark.parametrize(
    "copy",
    [
        lambda doc: Doc(Vocab()).from_bytes(doc.to_bytes()),
        lambda doc: next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(Vocab())),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        merged,
    ],
    ids=["bytes", "DocBin", "pickle", "merge_entities"],
)
def test_relations_and_offsets_survive(bundled_nlp, copy):
    def located(doc):
        spans = ((r.label, *r.head.mentions, *r.tail.mentions, *r.evidence) for r in doc._.doc_relations)
        return [(label, [(span.start_char, span.text) for span in rest]) for label, *rest in spans]

    assert located(copy(bundled_nlp(TEXT))) == located(bundled_nlp(TEXT)) != []


@pytest.mark.parametrize("float32", [False, True])
def test_forked_workers_after_the_parent_has_used_two_threads(float32):
    program = f"""
import spacy, torch
torch.set_num_threads(2)
nlp = spacy.blank("en")
nlp.add_pipe("doc_relations", config={{"float32": {float32}}})
expected = str(nlp({TEXT!r})._.doc_relations)
print([str(doc._.doc_relations) == expected for doc in nlp.pipe([{TEXT!r}] * 4, n_process=2, batch_size=2)])
"""
    assert run_python("-c", program, timeout=120).strip() == str([True] * 4)


@pytest.mark.parametrize("batch_size", [1, 2, 1000])
def test_neighbours_change_nothing(bundled_nlp, batch_size):
    docs = list(bundled_nlp.pipe([FILLER * 20, TEXT, "", "Ben Marsh lives in Lyon.", TEXT], batch_size=batch_size))
    assert stored(docs[1]) == stored(docs[4]) == stored(bundled_nlp(TEXT))


def test_derived_docs_are_unset_rather_than_stale(bundled_nlp):
    doc, fresh = bundled_nlp(TEXT), bundled_nlp.make_doc("Hello.")
    for other in (doc[7:].as_doc(copy_user_data=True), Doc.from_docs([fresh, doc]), fresh):
        assert other._.doc_relations is other._.doc_entities is None


def test_overlapping_mentions_with_an_unseen_label():
    nlp = pipeline(mentions="sc")
    doc = nlp.make_doc("Ada Okafor studied at the University of Leeds.")
    doc.spans["sc"] = [Span(doc, 0, 2, "WHO"), Span(doc, 5, 8, "WHAT"), Span(doc, 7, 8, "WHERE")]
    assert ("Ada Okafor", "educated_at", "University of Leeds") in triples(nlp(doc))
    assert len(doc._.doc_entities) == 3


def test_stricter_settings_give_subsets(bundled_nlp):
    full = triples(bundled_nlp(TEXT))
    assert triples(pipeline(threshold=0.999)(TEXT)) < full < triples(pipeline(threshold=0.001)(TEXT))
    assert triples(pipeline(labels=["employer", "P19"])(TEXT)) == {
        f for f in full if f[1] in ("employer", "place_of_birth")
    }
    with pytest.raises(ValueError, match="Did you mean 'place_of_birth'"):
        pipeline(labels=["birthplace"])(TEXT)


def test_facts_without_evidence_give_no_push_towards_none():
    _, pipe, _ = small_pipeline()
    doc = marked("[Ada|a|PER] joined [Acme|b|ORG].", "It rained.", facts="a works_for b")
    assert 0 < pipe.update([Example(doc, doc)])["doc_relations"] < float("inf")
    assert all(parameter.grad is None for parameter in pipe.model.network.evidence.parameters())


@pytest.mark.parametrize(("lost", "message"), [(False, "no relations in it"), (True, "gold_preproc")])
def test_data_without_relations_fails_before_the_first_step(tmp_path, lost, message):
    doc = marked("[Ada|a|PER] left [Acme|b|ORG].", facts="a quit b" * lost)
    DocBin(docs=[doc]).to_disk(tmp_path / "train.spacy")
    nlp, corpus = pipeline(), spacy.training.Corpus(tmp_path / "train.spacy", gold_preproc=lost)
    with pytest.raises(ValueError, match=message):
        nlp.initialize(lambda: corpus(nlp))


def test_a_file_without_labels_is_not_scored(tmp_path):
    record = {"sents": [["Ada", "left", "."]], "vertexSet": [[{"name": "Ada", "pos": [0, 1], "sent_id": 0}]]}
    (tmp_path / "test.json").write_text(json.dumps([record]))
    command("convert", "--from", "docred", tmp_path / "test.json", tmp_path / "test.spacy")
    with pytest.raises(ValueError, match="No document has gold relations"):
        command("evaluate", tmp_path / "test.spacy")


def test_facts_whose_entities_are_missed_or_unmentioned_count_as_misses(bundled_nlp):
    gold = bundled_nlp.make_doc("Ada Okafor works for Kelso Marine on the quiet side.")
    gold._.doc_entities = [[gold[0:2]], [gold[4:6]], [gold[8:9]], Entity("Nowhere")]
    ada, *others = gold._.doc_entities
    gold._.doc_relations = [Relation(ada, "employer", other) for other in others]
    scores = bundled_nlp.get_pipe("doc_relations").score([Example(bundled_nlp(gold.text), gold)])
    assert (scores["rel_r"], scores["rel_unreachable"]) == pytest.approx((1 / 3, 2 / 3))


def convert(folder, text, **entity):
    (folder / "in.jsonl").write_text(json.dumps({"text": text, "entities": [entity], "relations": []}))
    command("convert", "--from", "jsonl", folder / "in.jsonl", folder / "out.spacy")
    return next(DocBin().from_disk(folder / "out.spacy").get_docs(Vocab()))


def test_an_annotation_inside_a_token_splits_it(tmp_path):
    assert "U.S.-based" in [token.text for token in spacy.blank("en")("A U.S.-based firm.")]
    assert names(convert(tmp_path, "A U.S.-based firm.", start=2, end=6, label="LOC")) == {"U.S.": ["U.S."]}


@pytest.mark.parametrize(("start", "end"), [(4, 6), (21, 99)], ids=["tokens", "past the end"])
def test_wrong_offsets_name_the_file_the_record_and_the_span(tmp_path, start, end):
    with pytest.raises(ValueError, match=rf"in\.jsonl, line 1: .*{start}.*{end}"):
        convert(tmp_path, "Ada Okafor works for Kelso Marine.", start=start, end=end, label="ORG")
    assert not (tmp_path / "out.spacy").exists()


def test_character_offsets_in_place_of_token_offsets(tmp_path):
    record = {"sents": [["Ada", "left", "Acme"]], "vertexSet": [[{"name": "Acme", "pos": [9, 13], "sent_id": 0}]]}
    (tmp_path / "in.json").write_text(json.dumps([record]))
    with pytest.raises(ValueError, match=r"in\.json, document 1.*9.*13"):
        command("convert", "--from", "docred", tmp_path / "in.json", tmp_path / "out.spacy")


def test_ten_typed_examples_are_overfitted_by_spacy_train(tmp_path):
    corpus = str(tmp_path / "ten.spacy")
    command("convert", "--from", "markup", TEN, corpus)
    steps = {"training.max_steps": 60, "training.eval_frequency": 60, "training.optimizer.learn_rate.warmup_steps": 5}
    settings = {"paths.train": corpus, "paths.dev": corpus, "components.doc_relations.float32": True}
    train(ROOT / "configs/finetune.cfg", tmp_path, overrides=settings | steps)
    assert json.loads((tmp_path / "model-last/meta.json").read_text())["performance"]["rel_f"] == 1


class Page(HTMLParser):
    def __init__(self, doc):
        super().__init__()
        self.tags = []
        self.feed(spacy_docrel.render(doc))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)


def test_a_page_without_entities_and_with_a_script_in_its_text(bundled_nlp):
    plain, hostile = (Page(bundled_nlp(text)) for text in ("it rained", "</script><script>alert(1)</script><b>"))
    assert "html" in plain.tags and hostile.tags == plain.tags


@pytest.mark.parametrize("name", ["=1+1", 'The "Old"\nMill, Ltd'])
def test_an_odd_name_stays_text_in_csv_and_rdf(tmp_path, name):
    rdflib = pytest.importorskip("rdflib")
    doc = spacy.blank("en")("Ada owns it")
    doc._.doc_entities = [[doc[0:1]], Entity(name, "ORG", [doc[2:3]])]
    doc._.doc_relations = [Relation(doc._.doc_entities[0], "owns", doc._.doc_entities[1])]
    DocBin(docs=[doc]).to_disk(tmp_path / "in.spacy")
    command("export", tmp_path / "in.spacy", "--to", "csv", "-o", tmp_path / "out.csv")
    command("export", tmp_path / "in.spacy", "--to", "rdf", "-o", tmp_path / "out.ttl")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["tail"] for row in csv.DictReader(file)] == ["'" * name.startswith("=") + name]
    assert rdflib.Literal(name) in set(rdflib.Graph().parse(tmp_path / "out.ttl").objects())
