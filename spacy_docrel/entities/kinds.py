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
