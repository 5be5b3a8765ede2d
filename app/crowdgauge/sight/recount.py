"""A poor picture may show bare floor or hide a crowd. Counting an improved copy of it tells which."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from crowdgauge.sight.detail import Detail, Tiles, around, people_on
from crowdgauge.sight.flaws import FAINT, SOMEBODY
from crowdgauge_engine.backends.interface import Cells
from crowdgauge_engine.card import rounded_side
from crowdgauge_engine.frames import Frame, amplified, resize, size_wh

Network = Callable[[Frame], Cells]
_FAINT_SHARE, FEWEST_HIDDEN = 0.2, 30
_SMALLER = (0.6, 0.35, 0.2)
_MORE_AMPLIFIED, _MORE_SMALLER = 1.3, 1.6


@dataclass(frozen=True, eq=False)
class Recount:
    """Each gives the people of those tiles in which more show that way."""

    working_bgr: Frame
    network: Network

    def in_smoke(self, detail: Detail, people: Tiles, unmasked: Tiles) -> Tiles:
        """With the contrast raised."""
        faint = (around(detail.medium) < 2 * FAINT) & (detail.grain < 0.9) & (unmasked == 1)
        if faint.sum() < _FAINT_SHARE * unmasked.sum():
            return 0 * people
        shown = people_on(self.network(amplified(self.working_bgr)), people.shape)
        return _only_in(shown, people, faint, _MORE_AMPLIFIED)

    def in_coarse_pixels(self, people: Tiles, doubtful: Tiles) -> Tiles:
        """In a smaller picture, in which noise, blocks and a smear are smaller too."""
        width, height = size_wh(self.working_bgr)
        sizes_wh = ((rounded_side(width * each), rounded_side(height * each)) for each in _SMALLER)
        maps = (people_on(self.network(resize(self.working_bgr, each)), people.shape) for each in sizes_wh)
        shown = max(maps, key=lambda each: float(each[doubtful].sum()))
        return _only_in(shown, people, doubtful, _MORE_SMALLER)


def _only_in(shown: Tiles, people: Tiles, where: Tiles, times: float) -> Tiles:
    veiled = where & (around(shown, 5) > times * around(people, 5) + SOMEBODY)
    return np.asarray(np.maximum(shown, 1e-6) * veiled * ((shown - people)[veiled].sum() >= FEWEST_HIDDEN))
