"""Gives a frame the shape of its scene: whole lines, square pixels, and people upright."""

from dataclasses import dataclass

import cv2
import numpy as np

from crowdgauge_engine.frames import Frame, size_wh

_SQUEEZED = {
    **dict.fromkeys([(640, 720), (944, 1080), (960, 1080), (1280, 1440), (1344, 1520), (1920, 2160)], 16 / 9),
    **dict.fromkeys([(1024, 1536), (1280, 1944), (1296, 1944), (352, 480), (352, 576)], 4 / 3),
    **{(width, height): 4 / 3 for width in (704, 720, 960) for height in (240, 288)},
}
"""What recorders store in their "lite", "N" and half-height modes, and the aspect of the scene."""
_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
_BLOCK_ROWS, _BLOCK_COLUMNS, _SAMPLED_EVERY = 16, 16, 4
_COMBED, _FAINTEST_COMB, _FEWEST_COMBED = 1.4, 3.0, 0.002


@dataclass(frozen=True)
class Shape:
    rotate: int = 0
    """Clockwise, in degrees."""
    aspect: float | None = None
    """Of the scene. On its side, either way round means the same."""

    def applied(self, frame_bgr: Frame, pixel_aspect: float = 1) -> Frame:
        width, height = size_wh(frame_bgr)
        turned_before = _SQUEEZED.get((height, width))
        usual = _SQUEEZED.get((width, height)) or (turned_before and 1 / turned_before)
        aspect = usual if usual and pixel_aspect == 1 else pixel_aspect * width / height
        if self.aspect:
            as_given = not self.rotate % 180 or (self.aspect >= 1) == (aspect >= 1)
            aspect = self.aspect if as_given else 1 / self.aspect
        frame_bgr = deinterlaced(frame_bgr)
        if abs(aspect * height / width - 1) > 0.02:
            stretched_wh = max(width, round(height * aspect)), max(height, round(width / aspect))
            frame_bgr = cv2.resize(frame_bgr, stretched_wh)
        return self.turned(frame_bgr)

    def turned(self, frame_bgr: Frame) -> Frame:
        return cv2.rotate(frame_bgr, _TURNS[self.rotate]) if self.rotate else frame_bgr


def deinterlaced(frame_bgr: Frame) -> Frame:
    """Only where neighbouring lines differ more than every second one does: streams often lie about it."""
    width, height = size_wh(frame_bgr)
    columns, rows = width // _BLOCK_COLUMNS, (height - 2) // _BLOCK_ROWS
    if not (columns and rows):
        return frame_bgr
    sampled_wh = columns * _BLOCK_COLUMNS // _SAMPLED_EVERY, height
    grey = cv2.extractChannel(cv2.resize(frame_bgr, sampled_wh, interpolation=cv2.INTER_NEAREST), 1)
    lines = rows * _BLOCK_ROWS
    near, far = (
        cv2.resize(
            cv2.absdiff(grey[:lines], grey[step : lines + step]),
            (columns, rows),
            interpolation=cv2.INTER_AREA,
        )
        for step in (1, 2)
    )
    combed = near > _COMBED * far + _FAINTEST_COMB
    if combed.mean() < _FEWEST_COMBED:
        return frame_bgr
    around = cv2.dilate(combed.astype(np.uint8), np.ones((5, 5), np.uint8))
    one_field = cv2.resize(frame_bgr[::2], (width, height))
    where = cv2.resize(around, (width, height), interpolation=cv2.INTER_NEAREST)
    return cv2.copyTo(one_field, where, frame_bgr.copy())
