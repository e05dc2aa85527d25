from collections.abc import Callable, Iterable, Iterator

from spacy.language import Language

from ..annotations import Annotation, read_annotation
from ..formats.results import Result, to_result
from ..formats.texts import Text

BATCH_SIZE = 64


def extract_texts(
    nlp: Language, key: str, items: Iterable[Text | ValueError], report: Callable[[str], object], n_process: int = 1
) -> Iterator[Result]:
    """The result for each text in order. Each bad record goes to `report`."""

    def texts() -> Iterator[tuple[str, Text]]:
        for item in items:
            if isinstance(item, ValueError):
                report(str(item))
            elif len(item.text) > nlp.max_length:
                report(f"{item.id}: {len(item.text):,} characters are over the limit of {nlp.max_length:,}.")
            else:
                yield item.text, item

    for doc, source in nlp.pipe(texts(), as_tuples=True, batch_size=BATCH_SIZE, n_process=n_process):
        yield to_result(source, read_annotation(doc, key) or Annotation())
