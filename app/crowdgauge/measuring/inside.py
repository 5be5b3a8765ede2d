"""How many people are inside a place, from those who have crossed its doors."""

import math
from collections.abc import Sequence

from crowdgauge.readings import (
    COUNT,
    COUNT_HIGH,
    COUNT_LOW,
    GAP,
    TOTAL_IN,
    TOTAL_OUT,
    Figures,
    Place,
    Reading,
    Status,
    Unknown,
)

_ERROR_SHARE, _CHANCE = 0.07, 0.5
"""Of all who have passed either way, and of the root of their number."""
_NEGLIGIBLE_S = 1.0


class Inside:
    def __init__(self) -> None:
        self.people, self.traffic, self.has_gap = 0.0, 0.0, False
        self._totals, self._seen_s, self._begun_s = dict[Place, tuple[float, float]](), -math.inf, math.inf

    def set_to(self, people: float, traffic: float = 0, has_gap: bool = False) -> None:
        self.people, self.traffic, self.has_gap = people, traffic, has_gap

    def follow(self, doors: Sequence[Reading], now_s: float, starting_s: float) -> None:
        """Doors may take `starting_s` to come into sight at first."""
        self._begun_s = min(self._begun_s, now_s)
        for door in doors:
            came, went = door.value(TOTAL_IN), door.value(TOTAL_OUT)
            if came is not None and went is not None:
                came_before, went_before = self._totals.get(door.place, (came, went))
                self._totals[door.place] = came, went
                if came < came_before or went < went_before:  # Its counting has started again.
                    self.has_gap = True
                    continue
                self.people = max(self.people + came - came_before - went + went_before, 0)
                self.traffic += came - came_before + went - went_before
        if why_unseen(doors) is None:
            self._seen_s = now_s
        elif now_s > (
            self._seen_s + _NEGLIGIBLE_S if self._seen_s > -math.inf else self._begun_s + starting_s
        ):
            self.has_gap = True

    def figures(self, doors: Sequence[Reading]) -> Figures:
        """With a gap, nothing can be said of its error."""
        if why := why_unseen(doors):
            return {COUNT: why}
        reach = _ERROR_SHARE * self.traffic + _CHANCE * math.sqrt(self.traffic)
        ends = {COUNT_LOW: max(self.people - reach, 0), COUNT_HIGH: self.people + reach}
        return {COUNT: self.people, GAP: float(self.has_gap)} | ({} if self.has_gap else ends)


def why_unseen(doors: Sequence[Reading]) -> Unknown | None:
    for door in (each for each in doors if each.value(TOTAL_IN) is None):
        why = door.unknown or door.figures.get(TOTAL_IN)
        return Unknown(
            why.status if isinstance(why, Unknown) else Status.FEW_FRAMES, f"{door.place} is not seen."
        )
    return None
