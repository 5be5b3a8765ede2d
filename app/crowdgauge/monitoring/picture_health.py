"""Pictures, and parts of pictures, in which the network would count nobody, whoever is there."""

import cv2
import numpy as np
from numpy.typing import NDArray

from crowdgauge.reading import Status, Unknown
from crowdgauge_engine.frames import Frame

_TILE, _TILES = 12, 12
_SPARED_SHARE = 0.12
"""Of the tiles: a camera prints its clock and name even over a dead picture."""
_DARK_LEVEL = 24
_FLAT_RANGE = 7
_DRAWN_SHARE = 0.75
_LOST_SHARE = 0.5
"""Of a zone that is dark, or of a picture that is decoder grey."""
_FROZEN_AFTER_S = 10.0
_ENCODER_NOISE = 2
_PEOPLE_WHO_CANNOT_KEEP_STILL = 3


class Thumbnail:
    """As much of a frame as it takes to judge it."""

    def __init__(self, frame_bgr: Frame) -> None:
        side = _TILE * _TILES
        # Averaging four samples to a pixel quietens sensor noise, at a fraction of the cost of averaging all.
        sampled = cv2.resize(frame_bgr, (2 * side, 2 * side), interpolation=cv2.INTER_LINEAR)
        self._bgr = cv2.resize(sampled, (side, side), interpolation=cv2.INTER_AREA)
        self._grey = cv2.cvtColor(self._bgr, cv2.COLOR_BGR2GRAY)
        self.coarse = cv2.resize(self._grey, (side // 3, side // 3), interpolation=cv2.INTER_AREA)

    def unusable(self) -> Unknown | None:
        tiles = self._grey.reshape(_TILES, _TILE, _TILES, _TILE)
        if np.mean(tiles.mean(axis=(1, 3)) > _DARK_LEVEL) <= _SPARED_SHARE:
            return Unknown(Status.DARK, "The picture is too dark to count.")
        if np.mean(np.ptp(tiles, axis=(1, 3)) > _FLAT_RANGE) <= _SPARED_SHARE:
            return Unknown(Status.BLANK, "The picture is blank: covered, dazzled or not decoded.")
        # A decoder that lacks its key frame paints what moves onto exact mid-grey.
        grey = cv2.inRange(self._bgr, np.full(3, 126), np.full(3, 132)) > 0
        drawn = np.ptp(tiles, axis=1).max(axis=2) <= 1
        grey_tiles = grey.reshape(tiles.shape).all(axis=(1, 3)) & drawn
        if grey.mean() > _LOST_SHARE or grey_tiles.mean() > _SPARED_SHARE:
            return Unknown(Status.BLANK, "The picture is grey: the decoder is waiting for a key frame.")
        # No lens gives columns as even as those of colour bars, or of the ground of a “no signal” card.
        if drawn.mean() >= _DRAWN_SHARE:
            return Unknown(Status.BLANK, "The picture is a test card or a “no signal” screen.")
        return None

    def is_dark_in(self, shares: NDArray[np.float32]) -> bool:
        """As the crowd in front of a lit stage may be. Dark clothes are not: a face is always near."""
        dark = cv2.dilate(self.coarse, np.ones((3, 3), np.uint8)) <= _DARK_LEVEL
        return bool(shares[dark].sum() > _LOST_SHARE * shares.sum())


class RepeatWatch:
    """Notices a recorder that keeps encoding its last picture. An empty room may really be that still."""

    def __init__(self) -> None:
        self._picture: Frame | None = None
        self._since_s = 0.0

    def frozen(self, thumbnail: Thumbnail, count: float, now_s: float) -> Unknown | None:
        if self._picture is None or cv2.absdiff(self._picture, thumbnail.coarse).max() > _ENCODER_NOISE:
            self._picture, self._since_s = thumbnail.coarse, now_s
        if now_s - self._since_s > _FROZEN_AFTER_S and count >= _PEOPLE_WHO_CANNOT_KEEP_STILL:
            return Unknown(Status.FROZEN, "The camera keeps sending the same picture.")
        return None
