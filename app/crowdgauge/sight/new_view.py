"""Notices that the past says nothing of this picture any more, and that the picture is clear by itself."""

import numpy as np

from crowdgauge.sight.detail import Detail, Tiles, around, most_around, regridded
from crowdgauge.sight.verdict import is_lost

_LONGEST_GAP_S = 10
_HARDLY_ANY = 0.02
_MOST_SOFT = 0.25
_BY_CHANCE = 0.04
"""So much of two unrelated pictures can look alike."""


class NewViewWatch:
    """As after a cut, a blackout or a lost connection."""

    def __init__(self, first: Detail, now_s: float) -> None:
        self._before = self._last_whole = first
        self._before_s = now_s
        self._broken_off = False

    def has_come(
        self,
        detail: Detail,
        people: Tiles,
        believed: Tiles,
        sound: Tiles,
        unmasked: Tiles,
        now_s: float,
    ) -> bool:
        missing, before, gap_s = np.maximum(believed - people, 0), self._before, now_s - self._before_s
        self._before, self._before_s = detail, now_s
        if not is_lost(float((believed - people).sum()), float(people.sum())):
            self._last_whole, self._broken_off = detail, False
            return False
        self._broken_off |= gap_s > _LONGEST_GAP_S or _nothing_remains(before, detail, unmasked)
        if (believed * (people > 0.5 * believed)).sum() < _HARDLY_ANY * believed.sum():
            self._broken_off |= _nothing_remains(self._last_whole, detail, unmasked)
        if not self._broken_off or np.average(detail.grain < 0.55, weights=unmasked + 1e-6) > _MOST_SOFT:
            return False
        contrasty = (around(detail.fine, 5) > 1.5) & (detail.grain > 0.55) & (most_around(detail.fine, 9) > 7)
        # Smoke leaves no fine grain, and that of noise does not keep still.
        grained = (detail.fine > 1.2) & (detail.grain > 0.9) & (around(detail.likeness(before.pattern)) > 0.6)
        return bool((missing * (sound & (contrasty | grained))).sum() >= 0.45 * missing.sum())


def _nothing_remains(earlier: Detail, detail: Detail, unmasked: Tiles) -> bool:
    """A restless crowd changes its pattern, but not where the picture is light and where dark."""
    grid = unmasked.shape
    one, other = (
        regridded(each.shades.astype(np.float32), (2 * grid[0], 2 * grid[1])) for each in (earlier, detail)
    )
    one, other = one - around(one), other - around(other)
    together, first, second = (
        around(regridded(each, grid) * unmasked) for each in (one * other, one * one, other * other)
    )
    remains = together > 0.6 * np.sqrt(np.abs(first * second)) + 1
    return bool(np.average(remains, weights=unmasked + 1e-6) < _BY_CHANCE)
