"""What holds for any text and any spans."""

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin, Span
from support import TEXT, pipeline, stored

ODD = st.text(st.characters(exclude_categories=["Cs"]), max_size=6)
TEXTS = st.lists(st.sampled_from([*TEXT.split(), "\n", "\n\n", "the", "'s"]) | ODD, max_size=25).map(" ".join)
SPANS = st.lists(
    st.tuples(st.integers(0, 99), st.integers(1, 4), st.sampled_from(["PER", "GPE", ""]) | ODD), max_size=8
)


@pytest.fixture(scope="module")
def pipelines(tmp_path_factory):
    """One that reports unlikely facts too, and the same after saving and loading."""
    nlp, folder = pipeline(threshold=0.01), tmp_path_factory.mktemp("saved")
    nlp.to_disk(folder)
    return nlp, spacy.load(folder)


def prepare(nlp, text, spans, given_as):
    doc = nlp.make_doc(text)
    starts = [(start % len(doc), length, label) for start, length, label in spans if len(doc)]
    spans = [Span(doc, start, min(start + length, len(doc)), label) for start, length, label in starts]
    if given_as == "entities":
        doc._.doc_entities = [spans[first::3] for first in range(min(3, len(spans)))]
    elif given_as == "ents":
        doc.ents = spacy.util.filter_spans(span for span in spans if span.label)
    elif given_as == "chain":
        doc.spans["coref_clusters_1"] = spans
    return doc


@pytest.mark.parametrize("given_as", ["entities", "ents", "chain"])
@given(st.lists(st.tuples(TEXTS, SPANS), min_size=2, max_size=3))
def test_results_are_in_range_and_the_same_alone_together_and_after_saving(pipelines, given_as, inputs):
    nlp, loaded = pipelines
    docs = list(nlp.pipe((prepare(nlp, *one, given_as) for one in inputs), batch_size=2))
    alone = [loaded(prepare(loaded, *one, given_as)) for one in inputs]
    copies = DocBin().from_bytes(DocBin(docs=docs).to_bytes()).get_docs(nlp.vocab)
    assert list(map(stored, docs)) == list(map(stored, alone)) == list(map(stored, copies))
    for doc in docs:
        entities, facts = stored(doc)
        offsets = [m[:2] for entity in entities for m in entity.mentions] + [e for f in facts for e in f.evidence]
        assert all(0 <= start < end <= len(doc.text) for start, end in offsets)
        assert all(fact.evidence and 0 <= fact.score <= 1 and fact.head != fact.tail for fact in facts)
        assert len(doc._.doc_relations) == len(facts)
