"""How much of each tile has not been seen in focus, as behind a wet or dirty lens."""

import math

import numpy as np

from crowdgauge.sight.detail import Detail, Tiles, around

_EVERY_S, _FORGOTTEN_S = 3, 600


class Softness:
    def __init__(self, first: Detail, now_s: float) -> None:
        self.share, self._measured_s = around(first.soft_share()), now_s

    def follow(self, detail: Detail, vouched: Tiles, now_s: float) -> None:
        """One sharp picture clears a tile. It takes minutes of soft ones to doubt it again."""
        if (step_s := now_s - self._measured_s) >= _EVERY_S:
            now, self._measured_s = around(detail.soft_share()), now_s
            self.share = np.minimum(now, now + (self.share - now) * math.exp(-step_s / _FORGOTTEN_S))
        self.share[vouched] = 0
