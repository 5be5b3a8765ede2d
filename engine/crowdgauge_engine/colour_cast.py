"""A help for networks that have learned only white light, and see nobody under one colour."""

import cv2
import numpy as np

from crowdgauge_engine.frames import Frame

_SAMPLE_WH, _GRID_WH = (96, 72), (12, 9)
_WEAKEST_SHARE = 0.42
"""Of the strongest colour. White light brings out some of each colour in any crowd, even one all in red."""
_CAST_SHARE, _MOST_GAIN = 0.5, 4


def without_cast(frame_bgr: Frame) -> Frame:
    """Under a strong cast, grey as bright as the strongest colour. In white light that costs accuracy."""
    sample = cv2.resize(frame_bgr, _SAMPLE_WH, interpolation=cv2.INTER_NEAREST)
    step = _SAMPLE_WH[0] // _GRID_WH[0]
    highlights = cv2.dilate(sample, np.ones((step, step), np.uint8))[step // 2 :: step, step // 2 :: step]
    strongest = highlights.max(axis=2).astype(np.float32)
    cast = highlights.min(axis=2) < _WEAKEST_SHARE * strongest
    if not cast.any() or np.average(cast, weights=strongest) < _CAST_SHARE:
        return frame_bgr
    # Not that colour itself: a codec keeps it at half the detail, and its blotches count as heads.
    gain = sample.max(axis=2).mean() / max(cv2.cvtColor(sample, cv2.COLOR_BGR2GRAY).mean(), 1)
    grey = cv2.convertScaleAbs(cv2.cvtColor(frame_bgr, cv2.COLOR_BGR2GRAY), alpha=min(gain, _MOST_GAIN))
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
