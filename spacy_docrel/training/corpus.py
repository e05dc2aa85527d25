"""Corpus readers. spaCy's own would hide the gold entities from the component."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry
from spacy.vocab import Vocab

from ..annotations import DEFAULT_KEY, Annotation, read_annotation, write_annotation
from ..formats.docbin import read_docbin
from ..models import Schema

Reader = Callable[[Language], Iterable[Example]]
Augmenter = Callable[[Language, Example], Iterator[Example]]


@dataclass
class Corpus:
    """Reads its files once, and makes fresh examples on every pass."""

    path: Path | None
    gold_entities: bool = True
    shuffle: bool = False
    repeat: int = 1
    limit: int = 0
    augmenter: Augmenter | None = None
    key: str = DEFAULT_KEY
    gold_tokens: bool = False
    _docs: list[Doc] = field(default_factory=list, init=False, repr=False)

    def __call__(self, nlp: Language) -> Iterator[Example]:
        return _one_pass([self], nlp, shuffle=self.shuffle)

    def references(self, vocab: Vocab) -> list[Doc]:
        if not self._docs or self._docs[0].vocab is not vocab:
            self._docs = _read(self.path, vocab, self.limit)
        return self._docs * self.repeat

    def examples(self, nlp: Language, reference: Doc) -> Iterator[Example]:
        """They are made under the default key, which is all that an augmenter knows, and then moved to this one's."""
        source = reference
        if self.key != DEFAULT_KEY and (own := read_annotation(reference, self.key)):
            write_annotation(source := reference.copy(), own)
        plain = make_example(nlp, source, gold_entities=self.gold_entities, gold_tokens=self.gold_tokens)
        for example in self.augmenter(nlp, plain) if self.augmenter else [plain]:
            if self.key != DEFAULT_KEY:
                write_annotation(example.predicted, read_annotation(example.predicted), self.key)
                write_annotation(example.predicted, None)
            yield Example(example.predicted, reference) if example.reference is source else example


def _one_pass(corpora: Iterable[Corpus], nlp: Language, *, shuffle: bool) -> Iterator[Example]:
    items = [(corpus, reference) for corpus in corpora for reference in corpus.references(nlp.vocab)]
    if shuffle:
        random.shuffle(items)
    for corpus, reference in items:
        yield from corpus.examples(nlp, reference)


def make_example(nlp: Language, reference: Doc, *, gold_entities: bool, gold_tokens: bool = False) -> Example:
    """The Doc to predict on is raw text, or has the reference's tokens, sentences, parse and entities, but no facts.

    With `gold_tokens` alone, it has all that but the entities.
    """
    gold = read_annotation(reference)
    if not (gold_entities or gold_tokens) or gold is None:
        return Example(nlp.make_doc(reference.text), reference)
    words, spaces = [token.text for token in reference], [bool(token.whitespace_) for token in reference]
    predicted = Doc(nlp.vocab, words=words, spaces=spaces)
    structure: list[int | str] = ["HEAD", "DEP"] if reference.has_annotation("DEP") else ["SENT_START"]
    predicted.from_array(structure, reference.to_array(structure))  # type: ignore[arg-type]
    given = replace(gold, facts=None, tuples=None, assigned=True)
    write_annotation(predicted, given if gold_entities else Annotation(assigned=False, sections=gold.sections))
    return Example(predicted, reference)


@registry.readers("spacy_docrel.Corpus.v1")
def make_corpus(
    path: Path | None,
    *,
    gold_entities: bool = True,
    gold_tokens: bool = False,
    shuffle: bool = False,
    repeat: int = 1,
    limit: int = 0,
    augmenter: Callable | None = None,
    key: str = DEFAULT_KEY,
) -> Reader:
    return Corpus(path, gold_entities, shuffle, repeat, limit, augmenter, key, gold_tokens)


@registry.readers("spacy_docrel.Mix.v1")
def make_mix(*corpora: Corpus) -> Reader:
    """Several corpora, shuffled together on each pass."""
    return partial(_one_pass, corpora, shuffle=True)


@registry.readers("spacy_docrel.Labels.v1")
def read_labels(path: Path | None) -> dict[str, Any]:
    """A corpus's labels and types. When it streams, spaCy shows the component only the first hundred examples."""
    return Schema.from_annotations(filter(None, map(read_annotation, _read(path, Vocab())))).to_data()


def _read(path: Path | None, vocab: Vocab, limit: int = 0) -> list[Doc]:
    if path is None:
        raise ValueError("The config names no corpus. Pass --paths.train and --paths.dev.")
    docs = list(islice(read_docbin(Path(path), vocab), limit or None))
    if not docs:
        raise ValueError(f"{path} holds no documents.")
    return docs
