"""With no past to go by, a poor picture may show bare floor or hide a crowd. Counting it improved tells
which.
"""

from collections.abc import Callable

import numpy as np

from crowdgauge.sight.detail import Detail, Tiles, around, people_on
from crowdgauge.sight.flaws import FAINT, SOMEBODY
from crowdgauge_engine.backends.interface import Cells
from crowdgauge_engine.card import rounded_side
from crowdgauge_engine.frames import Frame, amplified, resize, size_wh

Network = Callable[[Frame], Cells]
_FAINT_SHARE, _FEWEST = 0.2, 30
_SMALLER = (0.6, 0.35, 0.2)
_MORE_AMPLIFIED, _MORE_SMALLER = 1.3, 1.6


def in_smoke(working_bgr: Frame, detail: Detail, people: Tiles, unmasked: Tiles, network: Network) -> Tiles:
    """The people of those tiles where more show with the contrast raised."""
    faint = (around(detail.medium) < 2 * FAINT) & (detail.grain < 0.9) & (unmasked == 1)
    if faint.sum() < _FAINT_SHARE * unmasked.sum():
        return 0 * people
    return _only_in(people_on(network(amplified(working_bgr)), people.shape), people, faint, _MORE_AMPLIFIED)


def in_coarse_pixels(working_bgr: Frame, people: Tiles, unmasked: Tiles, network: Network) -> Tiles:
    """The same for a smaller picture, in which noise, blocks and a smear are smaller too."""
    width, height = size_wh(working_bgr)
    sizes_wh = ((rounded_side(width * each), rounded_side(height * each)) for each in _SMALLER)
    maps = (people_on(network(resize(working_bgr, each)), people.shape) for each in sizes_wh)
    shown = max(maps, key=lambda each: float((each * unmasked).sum()))
    return _only_in(shown, people, unmasked == 1, _MORE_SMALLER)


def _only_in(shown: Tiles, people: Tiles, where: Tiles, times: float) -> Tiles:
    veiled = where & (around(shown, 5) > times * around(people, 5) + SOMEBODY)
    return np.asarray(np.maximum(shown, 1e-6) * veiled * ((shown - people)[veiled].sum() >= _FEWEST))
