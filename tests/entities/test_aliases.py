import pytest
from support import with_ents

from spacy_docrel.entities import group_mentions
from spacy_docrel.text import Words


def entities(*names, between=" spoke. "):
    """Each name is "text/LABEL" or "text/LABEL/kb_id", in a sentence of its own."""
    parts = [name.split("/") for name in names]
    doc = with_ents(between.join(part[0] for part in parts) + between, *parts)
    return group_mentions(Words.from_doc(doc), doc.ents, coreference=True)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Ada Okafor/PERSON", "Okafor/PERSON", "ADA OKAFOR/PERSON", "Ada/PERSON"], "Ada Okafor"),
        (["Okafor/PERSON", "Ada Okafor/PERSON"], "Ada Okafor"),
        (["Ada Okafor/PERSON", "Okafor/ORG"], "Ada Okafor"),
        (["Ada\nOkafor/PERSON", "Dr. Okafor/PERSON"], "Ada Okafor"),
        (["Ada Nneka Okafor/PER", "Ada Okafor/PER", "Okafor/PER"], "Ada Nneka Okafor"),
        (["Ada Nneka Okafor/PER", "Ada N. Okafor/PER", "A. N. Okafor/PER", "A. Okafor/PER"], "Ada Nneka Okafor"),
        (["Acme Robotics Corporation/ORG", "Acme Robotics Corp./ORG", "Acme/ORG"], "Acme Robotics Corporation"),
        (["World Health Organization/ORG", "WHO/ORG", "W.H.O./ORG"], "World Health Organization"),
        (["German/NORP", "Germany/GPE"], "Germany"),
        (["French/NORP"], "France"),
        (["U.S./GPE", "American/NORP"], "United States"),
        (["Big Blue/ORG/Q1", "IBM/ORG/Q1"], "Big Blue"),
    ],
)
def test_aliases_form_one_entity(names, expected):
    [entity] = entities(*names)
    assert (entity.name, len(entity.mentions)) == (expected, len(names))


@pytest.mark.parametrize(
    "names",
    [
        ["Apple Inc./ORG", "Apple I/PRODUCT"],
        ["Ada Okafor/PERSON", "Ben Okafor/PERSON"],
        ["Ada Okafor/PERSON", "B. Okafor/PERSON"],
        ["Ben Okafor Sr./PERSON", "Ben Okafor Jr./PERSON", "Ben Okafor/PERSON"],
        ["Mr. Okafor/PERSON", "Mrs. Okafor/PERSON"],
        ["Acme Inc./ORG", "Acme Ltd/ORG"],
        ["Boston Dynamics/ORG", "Boston/GPE"],
        ["Paris/GPE/Q90", "Paris/GPE/Q830149"],
        ["Paris/GPE/NIL", "Rome/GPE/NIL"],
        ["Germany/GPE", "German/LANGUAGE"],
        ["Theresa May/PERSON", "May/DATE"],
        ["Michael Jordan/PERSON", "Jordan/GPE"],
        ["1.5/CARDINAL", "15/CARDINAL"],
    ],
)
def test_lookalikes_stay_apart(names):
    assert len(entities(*names)) == len(names)


def test_a_shared_surname_joins_one_full_name_only():
    found = entities("Ada Okafor/PER", "Ben Okafor/PER", "Okafor/PER", "Ben/PER", "Okafor/PER")
    assert [(entity.name, len(entity.mentions)) for entity in found] == [("Ada Okafor", 3), ("Ben Okafor", 2)]


def test_names_side_by_side_differ():
    assert len(entities("Henry Ford/PERSON", "Ford/ORG", between=" founded ")) == 2
    assert len(entities("Sony Music/ORG", "Sony/ORG", between=" belongs to ")) == 2


@pytest.mark.parametrize(
    "names", [["John Adams/PER", "John Quincy Adams/PER"], ["Acme Holdings/ORG", "Acme Holdings Ltd/ORG"]]
)
def test_a_full_name_is_not_short_for_the_one_beside_it(names):
    assert len(entities(*names, between=" is the parent of ")) == 2


def test_a_defined_short_name_joins():
    doc = with_ents(
        'Redfern Aggregates Corp. ("Redfern") grew.', ("Redfern Aggregates Corp.", "ORG"), ("Redfern", "ORG")
    )
    assert len(group_mentions(Words.from_doc(doc), doc.ents, coreference=True)) == 1


def test_a_surname_far_from_its_full_name_still_joins():
    assert len(entities("Ada Okafor/PER", "Okafor/PER", between=" spoke." + " It rained." * 600 + " ")) == 1


def test_a_pronoun_alone_is_no_entity():
    assert [entity.name for entity in entities("She/PER", "Ada/PER", "She/PER")] == ["Ada"]


@pytest.mark.parametrize(
    ("text", "label", "name"),
    [
        ("|Kelso|, also known as the |Northern Line|, grew.", "ORG", "Kelso"),
        ('|Kelso| ("|Northern Line|") grew.', "ORG", "Kelso"),
        ("|LIN| (|Ligne du Nord|) grew.", "ORG", "Ligne du Nord"),
        ("|Oslo| (formerly\n|Kristiania|) grew.", "GPE", "Oslo"),
        ("|Tartu| (German: |Dorpat|) grew.", "GPE", "Tartu"),
        ("|Ada Marsh|, née |Okafor|, spoke.", "PERSON", "Ada Marsh"),
        ("|Beijing Jinyu| (|北京金隅|) won.", "ORG", "Beijing Jinyu"),
        ("|BP| (formerly |Anglo Persian Oil|) grew.", "ORG", "BP"),
        ("|Audi| (|Volkswagen|) grew.", "ORG", None),
        ("|Kelso Marine| (|NYSE|) rose.", "ORG", None),
        ("|Kelso Marine| (Source: |Reuters|) rose.", "ORG", None),
        ("Meet in |Oslo| (or |Bergen|).", "GPE", None),
        ("The coach is |Ada Marsh| (formerly |Ben Okafor|).", "PERSON", None),
        ("|Ada Marsh| (|Ben Okafor|) speaks.", "PERSON", None),
        ("|Altamira| (|Caracas|) grew.", "GPE", None),
        ("|Kelso| (|Tervo| owns it) grew.", "ORG", None),
        ("|Kelso|, or |Tervo|, will pay.", "ORG", None),
        ("|Ada Marsh| also called |Ben Okafor|.", "PERSON", None),
        ("|Ada Marsh|, also named |Ben Okafor| as her heir.", "PERSON", None),
    ],
)
def test_a_name_that_the_text_gives_for_another(text, label, name):
    first, second = text.split("|")[1::2]
    doc = with_ents(text.replace("|", ""), (first, label), (second, label))
    found = group_mentions(Words.from_doc(doc), doc.ents, coreference=True)
    assert [entity.name for entity in found] == ([name] if name else [first, second])


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("|Ada Marsh|, née |Okafor|, died. Her father was |Ben Okafor|.", "PERSON"),
        ('|Tervo Holdings| filed. It owns |Tervo Shipping| ("|Tervo|").', "ORG"),
        ("The |American Bar Association| (|ABA|) wrote. So did the |American Bankers Association| (|ABA|).", "ORG"),
        ('|Kelso Marine| ("|Borrower|") signed. So did |Tervo Labs| ("|Borrower|").', "ORG"),
    ],
)
def test_a_given_name_is_no_bridge_between_two_others(text, label):
    names = text.split("|")[1::2]
    doc = with_ents(text.replace("|", ""), *((name, label) for name in names))
    found = group_mentions(Words.from_doc(doc), doc.ents, coreference=True)
    assert {name for name in names if " " in name} <= {entity.name for entity in found}
