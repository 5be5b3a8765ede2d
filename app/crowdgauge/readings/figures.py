"""The table of figures. The record, the outputs, the board and the report all follow it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Literal, TypeAlias

from crowdgauge.readings.states import Unknown

Figures: TypeAlias = Mapping[str, float | Unknown]
"""By their keys in the table. One that does not apply to a place is left out."""
Steps: TypeAlias = tuple[float, float, float]
"""Where busy, warning and critical begin."""
Limits: TypeAlias = Mapping[str, Steps]


@dataclass(frozen=True)
class Figure:
    title: str
    unit: str
    decimals: int
    """In the CSV log. People are shown one fewer."""
    brief: str = ""
    """On the board, with {} for the number."""
    chart: str = ""
    """The title of the report's chart, where figures share one."""
    metric: str = ""
    """Its name in the metrics, where that is not its key."""
    listed: bool = True
    """Whether people are shown it as a figure of its own."""
    adds_up: bool = False
    worst: Literal["max", "min", "sum"] = "max"
    """Or how else a minute keeps it."""
    occasional: bool = False
    """Few places have it, so a message leaves it out of the others."""
    step_of: str = ""
    """The running total of which the record keeps each second's growth under this key."""

    def number(self, value: float) -> str:
        return f"{value:,.{max(self.decimals - 1, 0)}f}"

    def are_in_order(self, steps: Steps) -> bool:
        return min(steps) > 0 and all(self.share_of(*pair) > 1 for pair in pairwise(steps))

    def share_of(self, limit: float, value: float) -> float:
        """From 1 up, the limit is broken."""
        return value / limit if self.worst == "max" else limit / max(value, 1e-9)


COUNT, COUNT_LOW, COUNT_HIGH = "count", "count_low", "count_high"
DENSITY, PEAK_DENSITY = "density", "peak_density"
SPEED, DIRECTION, AGAINST, WRONG_WAY, TOGETHER = "speed", "direction", "against", "wrong_way", "together"
RATE, RATE_IN, RATE_OUT, FLOW, TOTAL_IN, TOTAL_OUT = (
    "rate",
    "rate_in",
    "rate_out",
    "flow",
    "total_in",
    "total_out",
)
WAIT, MINUTES_LEFT, GAP = "wait_minutes", "minutes_left", "gap"
_occasional, _unlisted = partial(Figure, occasional=True), partial(Figure, occasional=True, listed=False)
FIGURES = {
    COUNT: Figure("People", "people", 1, metric="people", adds_up=True),
    DENSITY: Figure("Mean per m²", "per m²", 2, "{}/m²", "Persons per m²"),
    PEAK_DENSITY: Figure("Peak per m²", "per m² at the peak", 2, "peak {}", "Persons per m²"),
    COUNT_LOW: Figure("At least", "people", 1, metric="people_low", listed=False, adds_up=True),
    COUNT_HIGH: Figure("At most", "people", 1, metric="people_high", listed=False, adds_up=True),
    SPEED: _occasional("Speed", "m/s", 2, chart="Metres a second", worst="min"),
    DIRECTION: _unlisted("Direction", "degrees", 0),
    AGAINST: _unlisted("Against the main direction", "of those who move", 2),
    WRONG_WAY: _unlisted("The wrong way", "people", 1),
    TOGETHER: _unlisted("Speed as a body", "m/s", 2),
    WAIT: _occasional("Waiting time", "minutes’ wait", 1, "wait {} min"),
    MINUTES_LEFT: _unlisted("Time to critical", "minutes", 1, worst="min"),
    RATE: _occasional("Across a minute", "across a minute", 1, chart="People a minute"),
    RATE_IN: _occasional("In a minute", "in a minute", 1, "{} in", "People a minute"),
    RATE_OUT: _occasional("Out a minute", "out a minute", 1, "{} out", "People a minute"),
    FLOW: _occasional("Per metre and minute", "per metre and minute", 1, "{} per metre"),
    TOTAL_IN: _unlisted("In so far", "people", 1),
    TOTAL_OUT: _unlisted("Out so far", "people", 1),
    "crossed_in": _unlisted("In", "people in", 3, worst="sum", step_of=TOTAL_IN),
    "crossed_out": _unlisted("Out", "people out", 3, worst="sum", step_of=TOTAL_OUT),
    GAP: _unlisted("Has a gap", "", 0),
}


def listed_figures() -> dict[str, Figure]:
    return {key: figure for key, figure in FIGURES.items() if figure.listed}


def range_text(low: float | None, high: float | None) -> str:
    """Rounded outwards, to no more digits than mean something."""
    if low is None or high is None:
        return ""
    step = 10 ** max(math.floor(math.log10(max(high - low, 1) / 3)), 0)
    return f"({math.floor(low / step + 0.05) * step:,}–{math.ceil(high / step - 0.05) * step:,})"


def limits_text(limits: Limits) -> str:
    numbers = {key: " / ".join(f"{each:g}" for each in steps) for key, steps in limits.items()}
    return ", ".join(f"{text} {FIGURES[key].unit}" for key, text in numbers.items())
