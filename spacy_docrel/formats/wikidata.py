"""The 96 Wikidata properties that DocRED uses as relations."""

from collections.abc import Iterable, Iterator

from ..annotations import Fact

LABELS = {
    "P6": "head_of_government",
    "P17": "country",
    "P19": "place_of_birth",
    "P20": "place_of_death",
    "P22": "father",
    "P25": "mother",
    "P26": "spouse",
    "P27": "country_of_citizenship",
    "P30": "continent",
    "P31": "instance_of",
    "P35": "head_of_state",
    "P36": "capital",
    "P37": "official_language",
    "P39": "position_held",
    "P40": "child",
    "P50": "author",
    "P54": "member_of_sports_team",
    "P57": "director",
    "P58": "screenwriter",
    "P69": "educated_at",
    "P86": "composer",
    "P102": "member_of_political_party",
    "P108": "employer",
    "P112": "founded_by",
    "P118": "league",
    "P123": "publisher",
    "P127": "owned_by",
    "P131": "located_in_the_administrative_territorial_entity",
    "P136": "genre",
    "P137": "operator",
    "P140": "religion",
    "P150": "contains_administrative_territorial_entity",
    "P155": "follows",
    "P156": "followed_by",
    "P159": "headquarters_location",
    "P161": "cast_member",
    "P162": "producer",
    "P166": "award_received",
    "P170": "creator",
    "P171": "parent_taxon",
    "P172": "ethnic_group",
    "P175": "performer",
    "P176": "manufacturer",
    "P178": "developer",
    "P179": "series",
    "P190": "sister_city",
    "P194": "legislative_body",
    "P205": "basin_country",
    "P206": "located_in_or_next_to_body_of_water",
    "P241": "military_branch",
    "P264": "record_label",
    "P272": "production_company",
    "P276": "location",
    "P279": "subclass_of",
    "P355": "subsidiary",
    "P361": "part_of",
    "P364": "original_language_of_work",
    "P400": "platform",
    "P403": "mouth_of_the_watercourse",
    "P449": "original_network",
    "P463": "member_of",
    "P488": "chairperson",
    "P495": "country_of_origin",
    "P527": "has_part",
    "P551": "residence",
    "P569": "date_of_birth",
    "P570": "date_of_death",
    "P571": "inception",
    "P576": "dissolved_abolished_or_demolished",
    "P577": "publication_date",
    "P580": "start_time",
    "P582": "end_time",
    "P585": "point_in_time",
    "P607": "conflict",
    "P674": "characters",
    "P676": "lyrics_by",
    "P706": "located_on_terrain_feature",
    "P710": "participant",
    "P737": "influenced_by",
    "P740": "location_of_formation",
    "P749": "parent_organization",
    "P800": "notable_work",
    "P807": "separated_from",
    "P840": "narrative_location",
    "P937": "work_location",
    "P1001": "applies_to_jurisdiction",
    "P1056": "product_or_material_produced",
    "P1198": "unemployment_rate",
    "P1336": "territory_claimed_by",
    "P1344": "participant_of",
    "P1365": "replaces",
    "P1366": "replaced_by",
    "P1376": "capital_of",
    "P1412": "languages_spoken_written_or_signed",
    "P1441": "present_in_work",
    "P3373": "sibling",
}

_MUTUAL = [
    ("P26", "P26"),
    ("P3373", "P3373"),
    ("P190", "P190"),
    ("P749", "P355"),
    ("P361", "P527"),
    ("P155", "P156"),
    ("P1365", "P1366"),
    ("P710", "P1344"),
    ("P36", "P1376"),
]
INVERSES = {
    **dict(_MUTUAL),
    **{second: first for first, second in _MUTUAL},
    **dict.fromkeys(["P22", "P25"], "P40"),
    **dict.fromkeys(["P50", "P57", "P86", "P162", "P175", "P676"], "P800"),
    **dict.fromkeys(["P6", "P35", "P194"], "P1001"),
    "P150": "P131",
    "P607": "P710",
    "P674": "P1441",
}
"""A fact with the first property implies the reverse fact with the second, as Re-DocRED labels them."""


def label_and_id(name: str) -> tuple[str, str]:
    """The label and the knowledge-base id of a relation that a corpus calls `name`."""
    return (LABELS[name], name) if name in LABELS else (name, "")


def inverse_facts(facts: Iterable[Fact]) -> Iterator[Fact]:
    for fact in facts:
        if fact.kb_id in INVERSES:
            yield reverse(fact, INVERSES[fact.kb_id])


def reverse(fact: Fact, kb_id: str) -> Fact:
    return fact._replace(head=fact.tail, label=LABELS[kb_id], tail=fact.head, kb_id=kb_id)
