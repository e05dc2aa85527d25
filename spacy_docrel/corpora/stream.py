from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.tokens.underscore import Underscore
from spacy.util import minibatch

from ..annotations import Annotation, read_annotation
from ..formats.results import Result, to_result
from ..formats.texts import Item, Text
from ..models.scheduling import look_ahead

BATCH_SIZE = 64

Report = Callable[[str], object]

_worker_nlp: Language


def extract_texts(
    nlp: Language, key: str, items: Iterable[Item], report: Report, n_process: int = 1
) -> Iterator[Result]:
    """The result for each text in order. Each bad record goes to `report`."""
    return _extract(nlp, key, items, report) if n_process == 1 else _share_out(nlp, key, items, report, n_process)


def extract_batch(nlp: Language, key: str, items: Iterable[Item]) -> tuple[list[Result], list[str]]:
    """The results, and the reports of bad records."""
    errors: list[str] = []
    return list(_extract(nlp, key, items, errors.append)), errors


def _extract(nlp: Language, key: str, items: Iterable[Item], report: Report) -> Iterator[Result]:
    for doc, source in annotate_texts(nlp, items, report):
        yield to_result(source, read_annotation(doc, key) or Annotation())


def annotate_texts(nlp: Language, items: Iterable[Item], report: Report) -> Iterator[tuple[Doc, Text]]:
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

    nlp.set_error_handler(reject)  # type: ignore[arg-type]
    return nlp.pipe(texts(), as_tuples=True, batch_size=BATCH_SIZE)


def _share_out(nlp: Language, key: str, items: Iterable[Item], report: Report, n_process: int) -> Iterator[Result]:
    """spaCy's own workers lose a whole batch to one error, and do not tell which document raised it."""
    pool = ProcessPoolExecutor(n_process, initializer=_start_worker, initargs=(nlp, Underscore.get_state()))
    try:
        jobs = (pool.submit(_work, key, batch) for batch in minibatch(items, BATCH_SIZE))
        for job in look_ahead(jobs, 2 * n_process + 1):
            results, errors = job.result()
            for error in errors:
                report(error)
            yield from results
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(nlp: Language, extensions: Any) -> None:
    global _worker_nlp
    _worker_nlp = nlp
    Underscore.load_state(extensions)  # A spawned process has none registered.


def _work(key: str, items: list[Item]) -> tuple[list[Result], list[str]]:
    return extract_batch(_worker_nlp, key, items)
