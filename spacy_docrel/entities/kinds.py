"""The broad kinds behind the labels of common entity recognisers. The kinds are DocRED's types."""

LABELS = {
    "PER": "PERSON PERS",
    "ORG": "ORGANIZATION ORGANISATION COMPANY",
    "LOC": "LOCATION GPE FAC NORP COUNTRY CITY",
    "TIME": "DATE",
    "NUM": "CARDINAL ORDINAL MONEY PERCENT QUANTITY",
    "MISC": "EVENT LANGUAGE LAW PRODUCT WORK_OF_ART",
}
KINDS = {label: kind for kind, labels in LABELS.items() for label in [kind, *labels.split()]}


def kind_of(label: str) -> str:
    """Empty for a label of no known kind."""
    return KINDS.get(label.upper(), "")


def fits_type(label: str, wanted: str) -> bool:
    """Whether an entity may stand where a type is wanted: it has none, or one of that kind, whatever its case."""
    return not label or (kind_of(label) or label.upper()) == (kind_of(wanted) or wanted.upper())
