"""The directions of the scenery's edges, by which to tell that a camera has moved.

Directions survive a change of light. People are left out, so this is no picture of anybody.
"""

import base64
import zlib
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from crowdgauge_engine.frames import Frame

_COLUMNS, _ROWS = 96, 54
_DIRECTIONS = 16
_KEPT = 500
_FEWEST = 60
"""With fewer in sight, nothing is concluded."""
_SLACK_CELLS = 1
"""A camera on a pole sways. One cell is 1% of the width."""
_BETTER_BY, _GOOD_MATCH = 0.12, 0.65
_NEARBY, _SHARP, _BLURRED = 8, 0.45, 0.22
_CROWDED = 0.8
_FAINTEST_EDGE = 0.05
_HEADS_PER_CELL = 0.004


def _edges(
    frame_bgr: Frame, density: NDArray[np.float32]
) -> tuple[NDArray[np.complex128], NDArray[np.float32], float]:
    """For each cell: its direction as a unit number of twice the angle, or 0; and how marked that is.

    Last, the share of the picture that people take up.
    """
    grid = (_COLUMNS, _ROWS)
    grey = cv2.cvtColor(cv2.resize(frame_bgr, (8 * _COLUMNS, 8 * _ROWS)), cv2.COLOR_BGR2GRAY)
    shades = np.log(cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) + np.float32(16))
    across, down = cv2.Sobel(shades, cv2.CV_32F, 1, 0), cv2.Sobel(shades, cv2.CV_32F, 0, 1)
    real, imaginary, energy = (
        cv2.resize(each, grid, interpolation=cv2.INTER_AREA)
        for each in (across**2 - down**2, 2 * across * down, across**2 + down**2)
    )
    strength = np.hypot(real, imaginary)
    heads = (
        cv2.resize(density, grid, interpolation=cv2.INTER_AREA) * density.size / strength.size
        > _HEADS_PER_CELL
    )
    people = cv2.dilate(heads.astype(np.uint8), np.ones((15, 7), np.uint8), anchor=(3, 12)) > 0
    clear = ~people & (strength > np.maximum(0.6 * energy, _FAINTEST_EDGE**2))
    return (
        np.where(clear, np.exp(1j * np.arctan2(imaginary, real)), 0),
        (strength * clear).astype(np.float32),
        float(people.mean()),
    )


@dataclass(frozen=True, eq=False)
class Landmarks:
    directions: NDArray[np.uint8]
    """For each cell, from 1 up; 0 where there is no landmark."""

    @classmethod
    def of(cls, frame_bgr: Frame, density: NDArray[np.float32]) -> Self:
        edges, strength, _ = _edges(frame_bgr, density)
        kept = strength > np.sort(strength, axis=None)[-_KEPT]
        return cls(
            (kept * (np.round(np.angle(edges) / (2 * np.pi) * _DIRECTIONS) % _DIRECTIONS + 1)).astype(
                np.uint8
            )
        )

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            packed = zlib.decompressobj().decompress(base64.b64decode(text), _ROWS * _COLUMNS + 1)
            return cls(np.frombuffer(packed, np.uint8).reshape(_ROWS, _COLUMNS))
        except (ValueError, zlib.error):
            raise ValueError(
                "it is damaged: delete the line, and save the zones again in the window"
            ) from None

    def __str__(self) -> str:
        return base64.b64encode(zlib.compress(self.directions.tobytes(), 9)).decode()

    @property
    def enough(self) -> bool:
        return int(np.count_nonzero(self.directions)) >= _FEWEST

    def moved(self, frame_bgr: Frame, density: NDArray[np.float32]) -> bool | None:
        """None if the crowd or the dark hides too many of them to tell."""
        known = (self.directions > 0) * np.exp(2j * np.pi * (self.directions - 1.0) / _DIRECTIONS)
        edges, _, crowded = _edges(frame_bgr, density)

        def at_every_shift(before: NDArray[np.generic], now: NDArray[np.generic]) -> NDArray[np.float64]:
            padded = (2 * _ROWS, 2 * _COLUMNS)
            product = np.fft.fft2(now, padded) * np.fft.fft2(before, padded).conj()
            return np.asarray(np.fft.fftshift(np.fft.ifft2(product).real))

        in_sight = at_every_shift(np.abs(known), np.abs(edges))
        # Landmarks that find no edge weigh a little against a shift: alone, a few long lines fit anywhere.
        hidden = np.count_nonzero(self.directions) - in_sight
        agreement = at_every_shift(known, edges)
        still = np.s_[
            _ROWS - _SLACK_CELLS : _ROWS + _SLACK_CELLS + 1,
            _COLUMNS - _SLACK_CELLS : _COLUMNS + _SLACK_CELLS + 1,
        ]
        match = agreement / (in_sight + 0.25 * hidden + 1)
        best = np.unravel_index(np.where(in_sight >= _FEWEST, match, -1).argmax(), match.shape)
        if in_sight[best] >= _FEWEST and match[best] > max(_GOOD_MATCH, match[still].max() + _BETTER_BY):
            return True
        if in_sight[still].max() < _FEWEST:
            return None
        # Where a camera still stands, the match is sharp: it is lost a few cells away.
        nearby = match[_ROWS - _NEARBY : _ROWS + _NEARBY + 1, _COLUMNS - _NEARBY : _COLUMNS + _NEARBY + 1]
        sharpness = match[still].max() - np.median(nearby)
        if sharpness > _SHARP:
            return False
        return True if sharpness < _BLURRED and crowded < _CROWDED else None
