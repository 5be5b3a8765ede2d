"""Notices a recorder that keeps encoding its last picture, even under a clock that runs on."""

import cv2
import numpy as np

from crowdgauge.readings import Status, Unknown
from crowdgauge.sight.dead_pictures import Thumbnail
from crowdgauge.sight.detail import Tiles, people_on
from crowdgauge_engine.backends.interface import Cells

_FROZEN_AFTER_S = 10.0
_ENCODER_NOISE = 2
_PEOPLE_WHO_CANNOT_KEEP_STILL = 3
_PRINTED_SHARE, _PRINTED_LINES_SHARE = 0.03, 0.15
"""Of the picture and of its height: as much as a clock's digits take up."""


class RepeatWatch:
    """An empty room may really be that still, so it takes people who do not stir."""

    def __init__(self) -> None:
        self._picture: Tiles | None = None
        self._changed: Tiles = np.zeros(0, bool)
        self._since_s = 0.0

    def frozen(self, thumbnail: Thumbnail, cells: Cells, unmasked: Tiles, now_s: float) -> Unknown | None:
        """`cells` hold nobody under a mask."""
        picture = thumbnail.coarse
        if self._picture is not None:
            self._changed |= (cv2.absdiff(self._picture, picture) > _ENCODER_NOISE) & (unmasked > 0.99)
        if self._picture is None or not _only_print(self._changed, cells):
            self._picture, self._changed, self._since_s = picture, np.zeros(picture.shape, bool), now_s
        if now_s - self._since_s > _FROZEN_AFTER_S and cells.sum() >= _PEOPLE_WHO_CANNOT_KEEP_STILL:
            return Unknown(Status.FROZEN, "The camera keeps sending the same picture.")
        return None


def _only_print(changed: Tiles, cells: Cells) -> bool:
    small = changed.mean() <= _PRINTED_SHARE and changed.any(axis=1).mean() <= _PRINTED_LINES_SHARE
    return bool(small and people_on(cells, changed.shape)[changed].sum() <= 0.1 * cells.sum())
