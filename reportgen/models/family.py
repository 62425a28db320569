"""What the rest of reportgen asks of a family. Each is one file in `families/`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from reportgen.models.fit import Fit
from reportgen.models.outcome import LeftSide, Outcome
from reportgen.models.problem import Problem

Feature = Literal["absorb", "exposure", "instruments", "trials", "random", "times"]


@dataclass(frozen=True)
class Family:
    read: Callable[[LeftSide], Outcome]
    fit: Callable[[Problem], Fit]
    takes: tuple[Feature, ...] = ()
    # Whether classical errors would be wrong by construction or nearly always.
    needs_robust: Callable[[Outcome], bool] = lambda outcome: False
    robust: Literal["HC0", "HC1"] = "HC1"
    needs_events: bool = False  # the fixed effect of a group with only zeros would be infinite
    statsmodels: tuple[str, ...] = ()  # the same model's class there; for a GLM, with its family and link
