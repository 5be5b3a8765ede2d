"""Lays a curve out for the report's SVG. The template draws it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crowdgauge.clock import time_labels, time_ticks
from crowdgauge.history.archive import Curve, Span, runs
from crowdgauge.history.incidents import Incident
from crowdgauge.readings import RISING, Limits

WIDTH, HEIGHT = 760, 130


@dataclass(frozen=True)
class Chart:
    lines: dict[str, str]
    """An SVG path for each figure."""
    limits: list[tuple[float, float, float, str]]
    """Left, right, height and level."""
    bands: list[tuple[float, float, str]]
    """Left, width and kind."""
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def chart(
    curve: Curve,
    figures: Sequence[str],
    span: Span,
    limits: Sequence[tuple[Span, Limits]],
    alarms: Sequence[Incident],
) -> Chart:
    steps = {(period, each) for period, found in limits for name in figures if (each := found.get(name))}
    highest = max(
        [*(np.nanmax(curve.figures[name], initial=1) for name in figures), *(each[2] for _, each in steps)]
    )
    tick = next(
        size for power in range(-1, 9) for first in (1, 2, 5) if (size := first * 10.0**power) * 5 >= highest
    )
    top = tick * math.ceil(1.03 * highest / tick)

    def x(unix_s: float) -> float:
        return round(WIDTH * min(max((unix_s - span.start_s) / span.seconds, 0), 1), 1)

    def y(value: float) -> float:
        return round(HEIGHT * (1 - value / top), 1)

    def band(start_s: float, end_s: float, kind: str) -> tuple[float, float, str]:
        return x(start_s), round(max(x(end_s) - x(start_s), 1), 1), kind

    def path(values: NDArray[np.float64]) -> str:
        middles_s = curve.times_s + curve.step_s / 2
        pieces = (
            [f"{x(middles_s[k])},{y(values[k])}" for k in range(*run)] for run in runs(~np.isnan(values))
        )
        return "".join(f"M{' '.join(points)}h.1" for points in pieces)

    step_s, ticks_s = time_ticks(span.start_s, span.end_s, 7)
    return Chart(
        lines={
            name: path(curve.figures[name]) for name in figures if not np.isnan(curve.figures[name]).all()
        },
        limits=[
            (x(period.start_s), x(period.end_s), y(limit), level)
            for period, each in sorted(steps, key=lambda pair: (pair[0].start_s, pair[1]))
            for limit, level in zip(each, RISING[1:], strict=True)
        ],
        bands=[band(start_s, end_s, "blind") for start_s, end_s in curve.blind_s()]
        + [band(each.start_s, each.end_s or span.end_s, "alarm") for each in alarms],
        x_ticks=list(zip(map(x, ticks_s), time_labels(ticks_s, step_s), strict=True)),
        y_ticks=[(y(k * tick), f"{k * tick:g}") for k in range(round(top / tick) + 1)],
    )
