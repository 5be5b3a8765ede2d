"""Frames: reading them from image files, their size limit, and resizing."""

import os
import re
import tempfile
import threading
from pathlib import Path
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from crowdgauge_engine import MAX_FRAME_PIXELS
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.files import read_at_most

Frame: TypeAlias = NDArray[Any]
"""Height × width × 3, uint8, BGR."""

IMAGE_SUFFIXES = frozenset({".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp"})
TOO_LARGE = f"larger than the limit of {MAX_FRAME_PIXELS // 10**6} megapixels (8192×8192)"
_MAX_IMAGE_MB = 500
_LOST_DATA = re.compile(rb"Corrupt JPEG data: (?!\d{1,2} extraneous)")
"""Many sound cameras pad a few bytes."""
_ONE_REDIRECTION = threading.Lock()


def images_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in IMAGE_SUFFIXES)


def read_image(path: Path) -> Frame:
    """The upright picture as 8-bit BGR, whatever its depth, channels and EXIF orientation."""
    try:
        # Not imread, which fills the missing part of a truncated JPEG with grey.
        frame_bgr, complaints = _decode(np.frombuffer(read_at_most(path, _MAX_IMAGE_MB), np.uint8))
    except cv2.error as error:
        cause = TOO_LARGE if "CV_IO_MAX_IMAGE" in str(error) else "the file is empty or damaged"
        raise UserError(f"{path}: {cause}.") from None
    if frame_bgr is None or _LOST_DATA.search(complaints):
        raise UserError(f"{path}: not an image, or a truncated or damaged one.")
    return frame_bgr


def _decode(content: NDArray[np.uint8]) -> tuple[Frame | None, bytes]:
    """libjpeg makes up what a damaged file has lost, and admits it nowhere but on stderr."""
    with _ONE_REDIRECTION, tempfile.TemporaryFile() as complaints:
        stderr = os.dup(2)
        os.dup2(complaints.fileno(), 2)
        try:
            frame_bgr = cv2.imdecode(content, cv2.IMREAD_COLOR)
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)
        complaints.seek(0)
        return frame_bgr, complaints.read()


def size_wh(frame_bgr: Frame) -> tuple[int, int]:
    return frame_bgr.shape[1], frame_bgr.shape[0]


def resize(frame_bgr: Frame, to_wh: tuple[int, int]) -> Frame:
    """The one resampling rule, for training and counting alike."""
    width, height = size_wh(frame_bgr)
    if (width, height) == to_wh:
        return frame_bgr
    # Up to here, which is 1080p to 720p, two samples each way lose no pixel and cost a quarter of averaging.
    shrinking = 1.5**2 * to_wh[0] * to_wh[1] < width * height
    return cv2.resize(frame_bgr, to_wh, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR)


def amplified(frame_bgr: Frame) -> Frame:
    """In grey, with the contrast of a clear picture everywhere, which brings out a crowd in smoke."""

    def local_mean(values: Frame) -> Frame:
        tiles = cv2.resize(values, None, fx=1 / 32, fy=1 / 32, interpolation=cv2.INTER_AREA)
        return cv2.resize(cv2.blur(tiles, (3, 3)), size_wh(values))

    grey = cv2.cvtColor(frame_bgr, cv2.COLOR_BGR2GRAY).astype(np.float32)
    detail = grey - local_mean(grey)
    gain = np.clip(45 / np.sqrt(local_mean(detail * detail) + 1e-3), 1, 25)
    return cv2.cvtColor((115 + detail * gain).clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR)
