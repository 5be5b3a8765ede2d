"""Frames: reading them from image files, their size limit, and resizing."""

from pathlib import Path
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from crowdgauge_engine import MAX_FRAME_PIXELS
from crowdgauge_engine.errors import UserError

Frame: TypeAlias = NDArray[Any]
"""Height × width × 3, uint8, BGR."""

IMAGE_SUFFIXES = frozenset({".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp", ".avif"})
TOO_LARGE = f"larger than the limit of {MAX_FRAME_PIXELS // 10**6} megapixels (8192×8192)"


def read_image(path: Path) -> Frame:
    """The upright picture as 8-bit BGR, whatever its depth, channels and EXIF orientation."""
    try:
        # Not imread, which fills the missing part of a truncated JPEG with grey.
        frame_bgr = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from None
    except cv2.error as error:
        cause = TOO_LARGE if "CV_IO_MAX_IMAGE" in str(error) else "the file is empty or damaged"
        raise UserError(f"{path}: {cause}.") from None
    if frame_bgr is None:
        raise UserError(f"{path}: not an image, or a truncated or damaged one.")
    return frame_bgr


def size_wh(frame_bgr: Frame) -> tuple[int, int]:
    return frame_bgr.shape[1], frame_bgr.shape[0]


def resize(frame_bgr: Frame, to_wh: tuple[int, int]) -> Frame:
    """The one resampling rule, for training and counting alike."""
    width, height = size_wh(frame_bgr)
    if (width, height) == to_wh:
        return frame_bgr
    shrinking = to_wh[0] * to_wh[1] < width * height
    return cv2.resize(frame_bgr, to_wh, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR)
