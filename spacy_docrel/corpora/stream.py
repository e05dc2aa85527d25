from collections.abc import Callable, Iterable, Iterator

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import Annotation, read_annotation
from ..formats.results import Result, to_result
from ..formats.texts import Item, Text

BATCH_SIZE = 64


def extract_texts(
    nlp: Language, key: str, items: Iterable[Item], report: Callable[[str], object], n_process: int = 1
) -> Iterator[Result]:
    """The result for each text in order. Each bad record goes to `report`."""

    def texts() -> Iterator[tuple[str, Text]]:
        for item in items:
            if isinstance(item, Exception):
                report(str(item))
            elif len(item.text) > nlp.max_length:
                report(f"{item.id}: {len(item.text):,} characters are over the limit of {nlp.max_length:,}.")
            else:
                yield item.text, item

    def reject(name: str, component: object, docs: list[Doc], error: Exception) -> None:
        if not isinstance(error, ValueError):
            raise error
        for doc in docs:
            report(f"{doc._context.id}: {error}")

    if n_process == 1:  # A report from another process would be lost.
        nlp.set_error_handler(reject)  # type: ignore[arg-type]
    for doc, source in nlp.pipe(texts(), as_tuples=True, batch_size=BATCH_SIZE, n_process=n_process):
        yield to_result(source, read_annotation(doc, key) or Annotation())
