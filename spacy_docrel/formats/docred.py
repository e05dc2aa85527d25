"""DocRED's JSON, which Re-DocRED shares."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..annotations import Annotation, EntityRecord, Fact, Mention, write_annotation
from ..annotations.names import commonest, fullest_name
from ..annotations.views import span_at
from ..files.errors import located
from ..files.reading import Record, read_array
from .fields import integer, items, string
from .notes import note
from .tokens import join_sentences
from .wikidata import label_and_id


def read_docred(path: Path, nlp: Language) -> Iterator[Doc]:
    """Read a JSON array of documents, gzipped or not. The file's own tokens are kept."""
    for place, record in read_array(path, "document"):
        with located(place):
            doc = from_docred(record, nlp.vocab)
        yield doc


def from_docred(record: Record, vocab: Vocab) -> Doc:
    if not all(isinstance(s, list) and all(isinstance(word, str) for word in s) for s in record["sents"]):
        raise ValueError('"sents" must hold one list of token strings for each sentence.')
    doc = join_sentences(record["sents"], vocab)
    sentences = [doc[start:end] for start, end in pairwise(accumulate(map(len, record["sents"]), initial=0))]
    if record["vertexSet"] is None:
        raise ValueError('"vertexSet" must be a list of entities, even if it is empty.')
    entities = tuple(_entity(mentions, sentences) for mentions in items(record, "vertexSet", list))
    labels = None if record.get("labels") is None else items(record, "labels")
    facts = None if labels is None else tuple(_fact(label, entities, sentences) for label in labels)
    write_annotation(doc, Annotation(entities, facts, id=string(record.get("title"))))
    return doc


def _entity(records: list[Record], sentences: list[Span]) -> EntityRecord:
    mentions, texts = [], []
    for item in records:
        sentence = sentences[_index(item["sent_id"], sentences, "sentence")]
        if len(items(item, "pos", object)) != 2:
            raise ValueError(f'a mention\'s "pos" is [start, end], but is {item["pos"]!r}.')
        start, end = map(integer, item["pos"])
        if 0 <= start <= end < len(sentence) and item.get("name") == _joined(sentence[start : end + 1]):
            note("Adjusted", "mentions whose name shows that their end is inclusive", item["name"])
            end += 1
        if not 0 <= start < end <= len(sentence):
            raise ValueError(
                f"the mention {item.get('name', '')!r} has pos [{start}, {end}], but sentence {item['sent_id']} has "
                f"{len(sentence)} tokens. Positions count tokens from the sentence's start, and exclude the end."
            )
        span = sentence[start:end]
        name = _joined(span) if item.get("name") is None else str(item["name"])
        spelling = "" if name == span.text else name
        mentions.append(Mention(span.start_char, span.end_char, string(item.get("type")), True, spelling))
        texts.append(span.text)
    return EntityRecord(fullest_name(texts), commonest(m.label for m in mentions), tuple(sorted(set(mentions))))


def _fact(item: Record, entities: Sequence[EntityRecord], sentences: list[Span]) -> Fact:
    label, kb_id = label_and_id(string(item["r"]))
    if not label:
        raise ValueError("a relation has no label.")
    cited = [sentences[i] for i in sorted({_index(i, sentences, "sentence") for i in items(item, "evidence", object)})]
    evidence = tuple((span.start_char, span.end_char) for span in cited if len(span))
    return Fact(
        _index(item["h"], entities, "entity"), label, _index(item["t"], entities, "entity"), kb_id, 1.0, evidence
    )


def _index(value: Any, choices: Sequence[Any], noun: str) -> int:
    if not 0 <= integer(value) < len(choices):
        raise ValueError(f"there is no {noun} {value}: the document has {len(choices)}, counted from 0.")
    return integer(value)


def _joined(span: Span) -> str:
    return " ".join(token.text for token in span)


def to_docred(doc: Doc, annotation: Annotation) -> Record:
    """A document in DocRED's layout. A Doc without sentence boundaries is one sentence."""
    sentences = list(doc.sents) if doc.has_annotation("SENT_START") else [doc[:]]
    sentence_of = [i for i, sentence in enumerate(sentences) for _ in sentence]

    def mention(m: Mention) -> Record:
        span = span_at(doc, m.start, m.end)
        sentence = sentences[sentence_of[span.start]]
        position = [span.start - sentence.start, min(span.end, sentence.end) - sentence.start]
        return {"name": m.spelling or span.text, "sent_id": sentence_of[span.start], "pos": position, "type": m.label}

    def label(fact: Fact) -> Record:
        evidence = sorted({sentence_of[token.i] for offsets in fact.evidence for token in span_at(doc, *offsets)})
        return {"h": fact.head, "t": fact.tail, "r": fact.kb_id or fact.label, "evidence": evidence}

    record: Record = {
        "title": annotation.id,
        "sents": [[token.text for token in sentence] for sentence in sentences],
        "vertexSet": [[mention(m) for m in entity.mentions] for entity in annotation.entities],
    }
    if annotation.facts is not None:
        record["labels"] = [label(fact) for fact in annotation.facts]
    return record


def to_docred_predictions(doc: Doc, annotation: Annotation) -> list[Record]:
    """A document's facts as DocRED's official scorer reads them."""
    return [
        {"title": annotation.id, "h_idx": f["h"], "t_idx": f["t"], "r": f["r"], "evidence": f["evidence"]}
        for f in to_docred(doc, annotation).get("labels", [])
    ]
