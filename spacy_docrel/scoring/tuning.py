import numpy as np

from .calibration import Calibration
from .outcomes import Outcomes
from .ranking import Ranking


def tune(outcomes: Outcomes, old: Calibration, precision: float | None) -> tuple[Calibration, float]:
    """A new calibration for facts that were scored under `old`, and a threshold on the new scores."""
    if precision is not None and not 0 < precision <= 1:
        raise ValueError(f"The wanted precision is a share from 0 to 1, but got {precision}.")
    margins = old.margins(np.array([fact.score for fact in outcomes.predicted]))
    new = Calibration.fit(margins, np.array([fact.gold is not None for fact in outcomes.predicted]))
    rescored = [fact._replace(score=s) for fact, s in zip(outcomes.predicted, new.scores(margins), strict=True)]
    return new, round(Ranking(rescored, len(outcomes.gold)).threshold(precision), 6)
