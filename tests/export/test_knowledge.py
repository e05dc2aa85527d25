from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_docrel.constraints import Constraints
from spacy_docrel.export import KnowledgeGraph

LYON, ADA, BEN, CARL = "Lyon|LOC", "Ada Okafor|PER", "Ben Okafor|PER", "Carl Marsh|PER"


def triples(graph):
    return [(fact.head.text, fact.label, fact.tail.text) for fact in graph]


@pytest.mark.parametrize(
    ("first", "second", "joined"),
    [
        ("Ada Okafor|PER", "Dr. ADA  Okafor|PERSON", True),
        ("Zoë Marsh|PER", "Zoe\u0308 Marsh|PER", True),
        ("J. K. Okafor|PER", "J. K. Okafor|PER", True),
        ("Ada Okafor|PER", "Ben Okafor|PER", False),
        ("Ada Okafor|PER", "Okafor|PER", False),
        ("Ben Okafor Jr.|PER", "Ben Okafor|PER", False),
        *(
            (f"{name}|PER", f"{name}|PER", False)
            for name in ("Okafor", "Dr. Okafor", "A. Okafor", "van Dyk", "Dyk Jr.")
        ),
        ("Okafor|", "Okafor|", False),
        ("it|ORG", "it|ORG", False),
        ("Lille|GPE", "Lille|LOC", True),
        ("Lille|ORG", "Lille|LOC", False),
        ("U.S.|GPE", "the United States|LOC", True),
        ("Kelso Corporation|ORG", "Kelso Corp.|ORG", True),
        ("aspirin|Chemical", "Aspirin|CHEMICAL", True),
        ("aspirin|Chemical", "aspirin|Disease", False),
        ("March 5, 1990|DATE", "5 March 1990|TIME", True),
        ("1990|DATE", "1990|CARDINAL", False),
        ("last year|DATE", "last year|DATE", False),
        ("5%|PERCENT", "5%|NUM", True),
        ("1.5|NUM", "15|NUM", False),
        ("Okafor|PER|Q1", "The Chief|MISC|Q1", True),
        ("Ada Okafor|PER|Q1", "Ada Okafor|PER|Q2", False),
        ("Ada Okafor|PER|Q1", "Ada Okafor|PER", True),
        ("Okafor|PER|Q1", "Okafor|PER", False),
        ("Ada Okafor|PER|NIL", "Ben Okafor|PER|NIL", False),
    ],
)
def test_which_entities_join(result, first, second, joined):
    graph = KnowledgeGraph([result("a", (LYON, "knows", first)), result("b", (LYON, "knows", second))])
    assert [fact.support for fact in graph] == ([2] if joined else [1, 1])
    assert len(graph.entities) == (2 if joined else 3)


def test_a_name_that_two_ids_share_joins_neither(result):
    graph = KnowledgeGraph(result(i, (ADA + kb_id, "knows", LYON)) for i, kb_id in enumerate(["|Q1", "", "|Q2", ""]))
    assert {fact.head.kb_id: fact.support for fact in graph} == {"Q1": 1, "Q2": 1, "": 2}


def test_a_fact_keeps_its_sources_and_a_document_counts_once(result):
    first = result("a", (ADA, "residence", LYON, 0.5), evidence="Ada lives in Lyon.")
    second = result(7, (ADA, "residence", "LYON|GPE", 0.9), (ADA, "residence", LYON, 0.6))
    [fact] = KnowledgeGraph([first, second, first])
    assert (fact.tail.text, fact.tail.label, fact.score, fact.support) == ("Lyon", "LOC", 0.9, 2)
    assert [(source.id, source.score) for source in fact.sources] == [("7", 0.9), ("7", 0.6), ("a", 0.5)]
    assert fact.sources[-1].evidence == (("Ada lives in Lyon.", 0, 18),)


def test_two_documents_with_one_id_stay_apart(result):
    graph = KnowledgeGraph([result(1, ("Okafor|PER", "residence", place)) for place in (LYON, "Lille|LOC")])
    assert len({fact.head.id for fact in graph}) == 2


def corpora(names):
    fact = st.tuples(names, st.sampled_from(["father", "knows"]), names, st.sampled_from([0.1, 0.2, 0.7]))
    return st.lists(st.lists(fact, max_size=4), max_size=6)


@given(corpora(st.sampled_from([ADA, BEN, CARL, LYON])))
def test_the_columns_agree_with_a_dict(result, corpus):
    expected = defaultdict(lambda: defaultdict(list))
    for number, facts in enumerate(corpus):
        for head, label, tail, score in facts:
            expected[head[:-4], label, tail[:-4]][number].append(score)
    graph = KnowledgeGraph(result(number, *facts) for number, facts in enumerate(corpus))
    assert {triple: (fact.support, fact.score) for triple, fact in zip(triples(graph), graph, strict=True)} == {
        triple: (len(scores), max(map(max, scores.values()))) for triple, scores in expected.items()
    }


@given(corpora(st.sampled_from([ADA, ADA.upper(), f"{ADA}|Q1", f"{ADA}|Q2", BEN, "Okafor|PER"])), st.randoms())
def test_the_order_of_the_documents_changes_nothing(result, corpus, random):
    results = [result(number % 3, *facts) for number, facts in enumerate(corpus)]
    first, second = KnowledgeGraph(results), KnowledgeGraph(random.sample(results, len(results)))
    assert (first.entities, list(first)) == (second.entities, list(second))
    assert list(first.constrain()) == list(second.constrain())


def test_filters_and_constraints(result, tmp_path):
    weak = [result(i, (ADA, "father", BEN, 0.6)) for i in range(2)]
    graph = KnowledgeGraph([*weak, result("c", (ADA, "father", CARL, 0.9), (ADA, "residence", LYON, 0.5))])
    ben, carl, lyon = triples(graph)
    assert triples(graph.filter(min_support=2)) == [ben]
    assert triples(graph.filter(min_score=0.9)) == triples(graph.filter(min_score=0.9).constrain()) == [carl]
    assert triples(graph.constrain()) == [ben, lyon]
    assert [entity.text for entity in graph.constrain().entities] == ["Lyon", "Ada Okafor", "Ben Okafor"]
    (tmp_path / "rules.txt").write_text("no-same-subject father with residence")
    assert triples(graph.constrain(tmp_path / "rules.txt")) == [ben, carl]
    assert len(graph.constrain(Constraints())) == len(graph) == 3


def test_a_rule_on_an_unknown_label_is_pointed_out():
    with pytest.warns(UserWarning, match="fathr"):
        KnowledgeGraph([]).constrain(Constraints.parse("one-object fathr"))
