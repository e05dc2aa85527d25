"""Print the relations in a short text, each with its evidence."""

import spacy

TEXT = (
    "Elena Varsany is a Hungarian chemist who works for Tervo Labs. She was born in Szeged in 1979 and studied at "
    "the University of Vienna. Tervo Labs was founded by Ben Marsh and is based in Oslo. "
    "Varsany never worked for its rival, Kelso Marine."
)

nlp = spacy.blank("en")
nlp.add_pipe("doc_relations")

print(TEXT, end="\n\n")
for relation in nlp(TEXT)._.doc_relations:
    print(f"{relation.score:.2f}  {relation.head.text}  --{relation.label}->  {relation.tail.text}")
    for sentence in relation.evidence:
        print(f"      {sentence.text}")
