"""What is known of one place at one moment."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from crowdgauge.readings.figures import COUNT, FIGURES, RATE, Figures, Limits, listed_figures
from crowdgauge.readings.place import Place, Sort
from crowdgauge.readings.states import RISING, Level, Origin, Status, Unknown, worst

MAX_AGE_S = 3.0
LONGEST_KEY_INTERVAL_S = 10.0
HYSTERESIS = 0.9
"""A level eases only once the crowd is under this share of its limit."""


@dataclass(frozen=True)
class Reading:
    place: Place
    figures: Figures
    model: str
    origin: Origin
    limits: Limits = field(default_factory=dict)
    age_s: float | None = None
    held_at: Level | None = None
    """A level that stands though the figures are lower, as while its alarm does."""

    def __post_init__(self) -> None:
        numbers = [each for each in self.figures.values() if not isinstance(each, Unknown)]
        if not all(map(math.isfinite, numbers)) or (self.unknown and numbers):
            raise ValueError(f"A reading holds only finite numbers, and none without its count: {self}")

    def value(self, key: str) -> float | None:
        found = self.figures.get(key)
        return None if isinstance(found, Unknown) else found

    def values(self) -> dict[str, float | None]:
        return {
            key: self.value(key)
            for key, each in FIGURES.items()
            if key in self.figures or not each.occasional
        }

    def stored(self) -> dict[str, Any]:
        """As the record and the messages have it."""
        limits = {key: None for key, each in listed_figures().items() if not each.occasional} | {
            **self.limits
        }
        state: dict[str, object] = {
            "status": self.status,
            "level": self.level,
            "limits": limits if self.limits else None,
            "age_s": self.age_s,
        }
        state |= {"sort": self.place.sort} if self.place.sort in (Sort.LINE, Sort.OCCUPANCY) else {}
        return self.place.stored | self.values() | state | {"model": self.model, "origin": self.origin}

    def blanked(self, why: Unknown, age_s: float | None) -> Self:
        return replace(self, figures={COUNT: why}, age_s=age_s)

    @property
    def count(self) -> float | None:
        return self.value(COUNT)

    @property
    def unknown(self) -> Unknown | None:
        """Why there is no count, and so no other figure either."""
        return count if isinstance(count := self.figures[COUNT], Unknown) else None

    @property
    def status(self) -> Status:
        return unknown.status if (unknown := self.unknown) else Status.OK

    @property
    def is_judged(self) -> bool:
        """Whether every figure that has limits is known. Otherwise the place has not been seen to be calm."""
        return self.count is not None and None not in map(self.value, self.limits)

    def shares_of_limits(self, step: int) -> dict[str, float]:
        known = ((key, value) for key in self.limits if (value := self.value(key)) is not None)
        return {key: FIGURES[key].share_of(self.limits[key][step], value) for key, value in known}

    def rank(self, share: float = 1) -> int:
        """In `RISING`, of the worst known figure. With a `share`, as if every limit were that much lower."""
        rank = 0
        while rank < len(RISING) - 1 and max(self.shares_of_limits(rank).values(), default=0) >= share:
            rank += 1
        return rank

    @cached_property
    def level(self) -> Level | None:
        """None where the place has no limits."""
        if self.count is None:
            return Level.UNKNOWN if self.limits or self.held_at else None
        own = RISING[self.rank()] if self.limits else None
        return worst(own, self.held_at, None if self.is_judged else Level.UNKNOWN)

    @property
    def is_easing(self) -> bool:
        """Its figures are well under the level at which it is held."""
        held = RISING.index(self.held_at) if self.held_at in RISING else 0
        return bool(held and self.limits) and self.is_judged and self.rank(HYSTERESIS) < held

    def text(self, level: Level | None = None) -> str:
        """With a `level`, it gives that level's limit which the crowd is furthest over."""
        if self.count is None:
            return "unknown"
        known = {
            key: (FIGURES[key], value)
            for key, value in self.values().items()
            if value is not None and FIGURES[key].listed
        }
        texts = {key: f"{figure.number(value)} {figure.unit}" for key, (figure, value) in known.items()}
        texts[COUNT] = "1 person" if round(self.count) == 1 else texts[COUNT]
        if self.place.sort is Sort.LINE:
            texts[COUNT] = texts.pop(RATE, "its rate is unknown")
        step = RISING.index(level) - 1 if level in RISING else -1
        if step < 0 or not (shares := self.shares_of_limits(step)):
            return ", ".join(texts.values())
        key = max(shares, key=lambda each: shares[each])
        limit, capacity = self.limits[key][step], self.limits[key][-1]
        if key != COUNT:
            return ", ".join(filter(None, [texts[COUNT], texts.get(key), f"limit {limit:g}"]))
        share = "" if level is Level.CRITICAL else f"limit {limit / capacity:.0%} of "
        return f"{texts[COUNT]}, {share}capacity {capacity:,.0f}"
