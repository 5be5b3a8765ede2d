"""Pictures, and parts of pictures, in which the network would count nobody, whoever is there."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from crowdgauge.readings import Status, Unknown
from crowdgauge_engine.frames import Frame

_TILE, TILES = 12, 12
_SPARED_SHARE = 0.12
"""Of the tiles: a camera prints its clock and name even over a dead picture."""
_DARK_LEVEL = 24
_DECODER_GREY = np.full(3, 126.0), np.full(3, 132.0)
_FLAT_RANGE = 7
_DRAWN_SHARE = 0.75
_LOST_SHARE = 0.5
"""Of a zone that is dark, or of a picture that is decoder grey."""


class Thumbnail:
    """As much of a frame as it takes to judge it."""

    def __init__(self, frame_bgr: Frame) -> None:
        side = _TILE * TILES
        # Averaging four samples to a pixel quietens sensor noise, at a fraction of the cost of averaging all.
        sampled = cv2.resize(frame_bgr, (2 * side, 2 * side), interpolation=cv2.INTER_LINEAR)
        self._bgr = cv2.resize(sampled, (side, side), interpolation=cv2.INTER_AREA)
        self._grey = cv2.cvtColor(self._bgr, cv2.COLOR_BGR2GRAY)
        self.coarse = cv2.resize(self._grey, (side // 3, side // 3), interpolation=cv2.INTER_AREA)
        self._dark = cv2.dilate(self.coarse, np.ones((3, 3), np.uint8)) <= _DARK_LEVEL

    def unusable(self, unmasked: NDArray[np.float32] | None = None) -> Unknown | None:
        """`unmasked` is how much of each tile is."""
        weights = np.ones(TILES * TILES) if unmasked is None else unmasked.ravel() + 1e-9
        weights = weights / weights.sum()

        def share(marks: NDArray[Any]) -> float:
            return float(marks.ravel() @ weights)

        def per_tile(values: Frame) -> Frame:
            return cv2.resize(values, (TILES, TILES), interpolation=cv2.INTER_AREA)

        bands = self._grey.reshape(TILES, _TILE, -1)
        # Of each column of pixels within each tile, with those columns first.
        highest, lowest = (
            each.reshape(-1, _TILE).T.copy() for each in (bands.max(axis=1), bands.min(axis=1))
        )
        if share(per_tile(self.coarse) > _DARK_LEVEL) <= _SPARED_SHARE:
            return Unknown(Status.DARK, "The picture is too dark to count.")
        if share(highest.max(axis=0) - lowest.min(axis=0) > _FLAT_RANGE) <= _SPARED_SHARE:
            return Unknown(Status.BLANK, "The picture is blank: covered, dazzled or not decoded.")
        # A decoder that lacks its key frame paints what moves onto exact mid-grey.
        greyness = per_tile(cv2.inRange(self._bgr, *_DECODER_GREY)).ravel() / 255
        drawn = (highest - lowest).max(axis=0) <= 1
        if share(greyness) > _LOST_SHARE or share((greyness == 1) & drawn) > _SPARED_SHARE:
            return Unknown(Status.BLANK, "The picture is grey: the decoder is waiting for a key frame.")
        # No lens gives columns as even as those of colour bars, or of the ground of a “no signal” card.
        if share(drawn) >= _DRAWN_SHARE:
            return Unknown(Status.BLANK, "The picture is a test card or a “no signal” screen.")
        return None

    def is_dark_in(self, shares: NDArray[np.float32]) -> bool:
        """As the crowd in front of a lit stage may be. Dark clothes are not: a face is always near."""
        return bool(shares[self._dark].sum() > _LOST_SHARE * shares.sum())
