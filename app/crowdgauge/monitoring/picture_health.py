"""Pictures in which the network would count nobody, whoever is there."""

import zlib

import cv2
import numpy as np

from crowdgauge.reading import Status, Unknown
from crowdgauge_engine.frames import Frame

_TILE, _TILES = 12, 12
_SPARED_SHARE = 0.12
"""Of the tiles: a camera prints its clock and name even over a dead picture."""
_DARK_LEVEL = 24
_FLAT_RANGE = 7
_DECODER_GREY_SHARE = 0.5
_FROZEN_AFTER_S = 10.0
_PEOPLE_WHO_CANNOT_KEEP_STILL = 3


def unusable(frame_bgr: Frame) -> Unknown | None:
    side = _TILE * _TILES
    # Averaging four samples to a pixel quietens sensor noise, at a fraction of the cost of averaging all.
    sampled = cv2.resize(frame_bgr, (2 * side, 2 * side), interpolation=cv2.INTER_LINEAR)
    small = cv2.resize(sampled, (side, side), interpolation=cv2.INTER_AREA)
    tiles = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY).reshape(_TILES, _TILE, _TILES, _TILE)
    brightest, darkest = tiles.max(axis=(1, 3)), tiles.min(axis=(1, 3))
    if np.mean(brightest > _DARK_LEVEL) <= _SPARED_SHARE:
        return Unknown(Status.DARK, "The picture is too dark to count.")
    if np.mean(brightest - darkest > _FLAT_RANGE) <= _SPARED_SHARE:
        return Unknown(Status.BLANK, "The picture is blank: covered, dazzled or not decoded.")
    # A decoder that lacks its key frame paints what moves onto exact mid-grey.
    if np.mean(cv2.inRange(small, np.full(3, 126), np.full(3, 132)) > 0) > _DECODER_GREY_SHARE:
        return Unknown(Status.BLANK, "The picture is grey: the decoder is waiting for a key frame.")
    return None


class RepeatWatch:
    """Notices a recorder that keeps sending its last picture. An empty room may really be that still."""

    def __init__(self) -> None:
        self._checksum: int | None = None
        self._since_s = 0.0

    def frozen(self, frame_bgr: Frame, count: float, now_s: float) -> Unknown | None:
        checksum = zlib.crc32(np.ascontiguousarray(frame_bgr[::4]).data)
        if checksum != self._checksum:
            self._checksum, self._since_s = checksum, now_s
        if now_s - self._since_s > _FROZEN_AFTER_S and count >= _PEOPLE_WHO_CANNOT_KEEP_STILL:
            return Unknown(Status.FROZEN, "The camera keeps sending the same picture.")
        return None
