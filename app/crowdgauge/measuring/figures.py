"""What produces the figures of the table: for a zone from its map, and for a group from its zones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from crowdgauge.measuring.gauge import Gauge
from crowdgauge.measuring.ranges import Uncertainty
from crowdgauge.readings import (
    COUNT,
    COUNT_HIGH,
    COUNT_LOW,
    DENSITY,
    FIGURES,
    PEAK_DENSITY,
    Figures,
    Limits,
    Origin,
    Place,
    Reading,
    Status,
    Unknown,
)
from crowdgauge_engine.backends.interface import Cells

TOO_SMALL = Unknown(Status.ERROR, "At this scale, nothing is left of the zone to measure.")


@dataclass(frozen=True)
class ZoneMap:
    people: Cells
    """Of the whole frame, with none outside the zone."""
    gauge: Gauge
    typed_area_m2: float | None
    uncertainty: Uncertainty | None


def count(zone: ZoneMap) -> Figures:
    people = float(zone.people.sum(dtype=float))
    ends = zone.uncertainty and zone.uncertainty.around(people)
    return {COUNT: people} | ({COUNT_LOW: ends[0], COUNT_HIGH: ends[1]} if ends else {})


def densities(zone: ZoneMap) -> Figures:
    typed = float(zone.people.sum(dtype=float)) / zone.typed_area_m2 if zone.typed_area_m2 else None
    if not zone.gauge.area_m2:
        return {} if typed is None else {DENSITY: typed}
    mean, peak = zone.gauge.mean_and_peak(zone.people)
    mean = mean if typed is None else typed
    return {DENSITY: mean, PEAK_DENSITY: max(peak, mean)}


PRODUCERS: list[Callable[[ZoneMap], Figures]] = [count, densities]


def measure(
    cells: Cells, gauge: Gauge, typed_area_m2: float | None = None, uncertainty: Uncertainty | None = None
) -> Figures:
    if gauge.calibrated and not gauge.area_m2:
        return {COUNT: TOO_SMALL}
    zone = ZoneMap(cells * gauge.shares, gauge, typed_area_m2, uncertainty)
    return {key: value for produce in PRODUCERS for key, value in produce(zone).items()}


def total(place: Place, members: Sequence[Reading], limits: Limits) -> Reading:
    """A sum is unknown if any of its parts is, and as old as the oldest."""
    figures: dict[str, float | Unknown] = {}
    for key in (key for key, figure in FIGURES.items() if figure.adds_up):
        parts = [each.unknown or each.figures.get(key) for each in members]
        if None not in parts:
            unknown = next((each for each in parts if isinstance(each, Unknown)), None)
            figures[key] = unknown or sum(each.value(key) or 0 for each in members)
    return combined(place, figures, members, limits)


def combined(place: Place, figures: Figures, members: Sequence[Reading], limits: Limits) -> Reading:
    model = "+".join(dict.fromkeys(each.model for each in members if each.model))
    origin = next((each.origin for each in members if each.origin is not Origin.LIVE), Origin.LIVE)
    age_s = None if isinstance(figures[COUNT], Unknown) else max(each.age_s or 0 for each in members)
    return Reading(place, figures, model, origin, limits, age_s)
