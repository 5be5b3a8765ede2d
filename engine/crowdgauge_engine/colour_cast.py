"""A help for networks that have learned only white light, and see nobody under one colour."""

import cv2
import numpy as np

from crowdgauge_engine.frames import Frame

_SAMPLE_WH, _GRID_WH = (96, 72), (12, 9)
_WEAKEST_SHARE = 0.42
"""Of the strongest colour. White light brings out some of each colour in any crowd, even one all in red."""
_CAST_SHARE = 0.5


def without_cast(frame_bgr: Frame) -> Frame:
    """Under a strong cast, the brightest colour as grey. In white light that would cost accuracy."""
    sample = cv2.resize(frame_bgr, _SAMPLE_WH, interpolation=cv2.INTER_NEAREST)
    step = _SAMPLE_WH[0] // _GRID_WH[0]
    highlights = cv2.dilate(sample, np.ones((step, step), np.uint8))[step // 2 :: step, step // 2 :: step]
    strongest = highlights.max(axis=2).astype(np.float32)
    cast = highlights.min(axis=2) < _WEAKEST_SHARE * strongest
    if not cast.any() or np.average(cast, weights=strongest) < _CAST_SHARE:
        return frame_bgr
    blue, green, red = cv2.split(frame_bgr)
    return cv2.cvtColor(cv2.max(cv2.max(blue, green), red), cv2.COLOR_GRAY2BGR)
