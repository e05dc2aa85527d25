from collections.abc import Callable

from spacy.language import Language
from spacy.util import registry

from ..files.errors import require


@registry.callbacks("spacy_docrel.RequireExtra.v1")
def make_extra_check(module: str, extra: str) -> Callable[[type[Language]], type[Language]]:
    """For `[nlp.before_creation]`. spaCy's own error for a missing component does not say what to install."""
    require(module, extra=extra)
    return lambda language: language
