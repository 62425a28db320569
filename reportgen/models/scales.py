"""The ways in which a comparison of predictions can be stated."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from reportgen.models.estimate import Estimate
from reportgen.models.links import Link


class Sentences(NamedTuple):
    """Keys of the wording. Each pair is for an unclear direction, then a clear one."""

    change: tuple[str, str] = ("change.unclear", "change.clear")
    shift: tuple[str, str] = ("interaction.unclear", "interaction.clear")
    reading: tuple[str, str] = ("reading.unclear", "reading.clear")
    shift_reading: str = "reading.interaction"
    aside: tuple[str, str] = ("", "")  # to follow the same comparison on the report's scale
    column: str = "column.difference"


@dataclass(frozen=True)
class Scale:
    name: str  # in results.json
    form: Literal["amount", "points", "percent", "ratio", "index"]
    through: Link | None = None  # it compares averages of this link's means, and not of the linear predictor
    pooled: bool = False  # it compares the logs of those averages, and so gives their ratio
    logs: float = 1.0  # natural logs in one unit of what it compares
    sentences: Sentences = Sentences()  # noqa: RUF009 (a tuple can't be changed)

    @property
    def is_percent(self) -> bool:
        return self.form == "percent"

    @property
    def is_ratio(self) -> bool:
        return self.form == "ratio"

    @property
    def bends(self) -> bool:
        """Whether the same change in the linear predictor counts for more in some rows than in others."""
        return self.through is not None and not self.pooled

    def of(self, difference: Estimate, instant: bool = False) -> Estimate:
        """An `instant` difference is a slope, which does not compound."""
        match self.form:
            case "percent":
                return difference.mapped(lambda x: 100 * (x * self.logs if instant else np.expm1(x * self.logs)))
            case "ratio":
                return difference.mapped(np.exp)
            case "points":
                return difference.mapped(lambda share: 100 * share)
        return difference


UNITS, POINTS, PERCENT = Scale("units", "amount"), Scale("points", "points"), Scale("percent", "percent")
INDEX = Scale("index", "index")  # the linear predictor itself: a log, log odds or a probit's z
