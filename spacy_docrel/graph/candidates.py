"""Which pairs of a window's entities are worth a score."""

import numpy as np
from numpy.typing import NDArray

from ..annotations import Annotation, Scheme
from ..entities.kinds import fits_type
from .windows import Window


def candidate_pairs(window: Window, annotation: Annotation, scheme: Scheme) -> NDArray[np.bool_]:
    """(head, tail): the pairs of entities that the annotation speaks for, and whose types the scheme allows."""
    entities = window.entities.tolist()
    allowed = ~np.eye(len(entities), dtype=bool)
    if annotation.labelled_pairs is not None:
        local, listed = {index: i for i, index in enumerate(entities)}, np.zeros_like(allowed)
        for head, tail in annotation.labelled_pairs:
            if head in local and tail in local:
                listed[local[head], local[tail]] = True
        allowed &= listed
    if scheme.type_pairs:
        labels = [annotation.entities[index].label for index in entities]

        def has_type(wanted: str) -> NDArray[np.bool_]:
            return np.array([fits_type(label, wanted) for label in labels])

        fits = np.any([has_type(head)[:, None] & has_type(tail) for head, tail in scheme.type_pairs], axis=0)
        allowed &= fits | fits.T if scheme.undirected else fits
    return allowed
