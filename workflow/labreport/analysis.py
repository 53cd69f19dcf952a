"""What the fit step makes: the result, plus the arrays that figures and tables show."""

import numpy as np
from msgspec import Struct, field

from labreport.dataset import Dataset, cell_name
from labreport.result import Result


class Trace(Struct, frozen=True, kw_only=True, eq=False):
    """One series beside its fit, in the dataset's units. NaN stands where a value is undefined."""

    # One entry for each point of the series, excluded ones too.
    used: np.ndarray
    reasons: dict[int, str]  # why each unused point is out
    fitted: np.ndarray  # of the noisy variable
    residual: np.ndarray
    standardized: np.ndarray  # the residual over its own standard error
    influence: np.ndarray  # Cook's distance
    # Rows of (x, y), reaching as far as the data and the predictions. Empty when there is nothing to draw.
    curve: np.ndarray
    confidence_band: np.ndarray  # a closed outline
    prediction_band: np.ndarray


class Analysis(Result, frozen=True, kw_only=True, eq=False):
    expression: str = ""  # the model as it is computed, in x and the parameters' names
    origin: float = 0.0  # from which that x is measured
    shape: str = "line"  # or "curve": what is drawn through the points
    cycles: dict[str, float] = field(default_factory=dict)  # of the parameters that are angles
    data: Dataset
    traces: tuple[Trace, ...] = ()  # in step with `data.series` and `series`

    def flagged(self, most: int) -> dict[tuple[int, int], str]:
        """The first so many points of each finding, with their cells as the finding names them."""
        found: dict[tuple[int, int], str] = {}
        for finding in self.findings:
            for at, (s, i) in enumerate(finding.points[:most]):
                series = self.data.series[s]
                own = cell_name(*getattr(series, f"{self.noisy}_cells")[i])
                own += f" of {series.sheet}" * bool(series.sheet)
                found.setdefault(
                    (s, i), finding.cells[at].removeprefix("cell ") if finding.cells[at:] else own
                )
        return found

    @property
    def shows_means(self) -> bool:
        """Whether the figure has the mean over subjects at each time, in place of their curves."""
        return self.model == "response" and len(self.series) > len({one.condition for one in self.series})
