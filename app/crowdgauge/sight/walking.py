"""Where people are getting somewhere, rather than shifting on the spot."""

import math
from typing import Any

import cv2
import numpy as np

from crowdgauge.sight.detail import PATTERN_PX, Detail, Tiles, around, regridded

_MEMORY_S = 6.0
_FAR_TILES = 0.7


class Walking:
    def __init__(self, detail: Detail) -> None:
        self._flow: Any = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(0)
        self._flow.setPatchStride(6)
        self._followed_s = -math.inf
        self._gone_tiles = np.zeros((*detail.medium.shape, 2), np.float32)

    def near(self, before: Detail, now: Detail, followed: Tiles, now_s: float) -> Tiles:
        """`followed` are the tiles with people in both pictures. Shifting to and fro cancels out."""
        small = [
            cv2.resize(each.shades, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            for each in (before, now)
        ]
        if min(small[0].shape) < 24:
            return np.zeros(followed.shape, bool)
        moved_tiles = regridded(self._flow.calc(*small, None), followed.shape) / (PATTERN_PX / 2)
        self._gone_tiles *= math.exp(-max(now_s - self._followed_s, 0) / _MEMORY_S)
        self._followed_s = now_s
        self._gone_tiles += moved_tiles * followed[..., None]
        walking = followed & (np.linalg.norm(self._gone_tiles, axis=2) > _FAR_TILES)
        return np.asarray(around(walking, 9) > 0.4 * around(followed, 9) + 0.001)
