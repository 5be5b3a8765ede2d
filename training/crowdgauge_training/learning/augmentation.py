"""Random crops, and the faults of real cameras."""

import math

import cv2
import numpy as np

from crowdgauge_engine.frames import Frame, resize, size_wh
from crowdgauge_training.labels.image import Points, inside


def random_crop(
    frame_bgr: Frame,
    heads_xy: Points,
    side_px: int,
    rng: np.random.Generator,
    zooms: tuple[float, float] | None = None,
    stretch: float = 0.07,
) -> tuple[Frame, Points]:
    """A square at a random zoom, perhaps mirrored, with the heads that lie in it."""
    # One crop in ten is a close-up: the data sets have few large heads, and real cameras many.
    low, high = zooms or ((1.5, 2.4) if rng.random() < 0.1 else (0.62, 1.5))
    zoom = math.exp(rng.uniform(math.log(low), math.log(high))) * np.exp(rng.uniform(-stretch, stretch, 2))
    frame_wh = np.array(size_wh(frame_bgr))
    zoom *= max(1, (side_px / zoom / frame_wh).max())
    window_wh = np.round(side_px / zoom).astype(int).clip(1, frame_wh)
    # Windows that overshoot are pushed back in, or a frame's edge, where far crowds are, is seldom seen.
    overshoot = window_wh // 4
    left, top = rng.integers(-overshoot, frame_wh - window_wh + overshoot + 1).clip(0, frame_wh - window_wh)
    crop_bgr = resize(frame_bgr[top : top + window_wh[1], left : left + window_wh[0]], (side_px, side_px))
    heads_xy = (heads_xy - (left, top)) * (side_px / window_wh)
    heads_xy = heads_xy[inside(heads_xy, (side_px, side_px))]
    if rng.random() < 0.5:
        crop_bgr = cv2.flip(crop_bgr, 1)
        heads_xy[:, 0] = np.minimum(side_px - heads_xy[:, 0], side_px - 1e-6)
    return crop_bgr, heads_xy


def plain_crop(
    frame_bgr: Frame, heads_xy: Points, side_px: int, rng: np.random.Generator
) -> tuple[Frame, Points]:
    """The very pixels that the network will count. Any zoom softens them a little."""
    return random_crop(frame_bgr, heads_xy, side_px, rng, (1, 1), stretch=0)


def degrade(crop_bgr: Frame, rng: np.random.Generator) -> Frame:
    """Other light, a poorer lens and sensor, and compression."""
    if rng.random() < 0.6:
        levels = np.linspace(0, 1, 256)[:, None] ** math.exp(rng.uniform(-0.45, 0.45))
        levels = levels * rng.uniform(0.75, 1.15) * rng.uniform(0.92, 1.08, 3)
        if rng.random() < 0.25:
            contrast = rng.uniform(0.4, 0.9)
            levels = levels * contrast + (1 - contrast) * rng.uniform(0, 0.8)
        crop_bgr = cv2.LUT(crop_bgr, (levels * 255).round().clip(0, 255).astype(np.uint8)[None])
    if rng.random() < 0.2:
        # A venue is lit in pools, with dim corners between them.
        light = cv2.resize(rng.uniform(0.25, 1.2, (3, 3)).astype(np.float32), size_wh(crop_bgr))
        crop_bgr = cv2.multiply(crop_bgr, cv2.merge([light] * 3), dtype=cv2.CV_8U)
    if rng.random() < 0.3:
        grey = cv2.cvtColor(cv2.cvtColor(crop_bgr, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        saturation = 0.0 if rng.random() < 0.4 else rng.uniform(0.3, 1.4)
        crop_bgr = cv2.addWeighted(crop_bgr, saturation, grey, 1 - saturation, 0)
    if rng.random() < 0.15:
        crop_bgr = cv2.GaussianBlur(crop_bgr, (0, 0), rng.uniform(0.4, 1.2))
    if rng.random() < 0.12:
        noise = rng.standard_normal(crop_bgr.shape, np.float32) * rng.uniform(2, 9)
        crop_bgr = (crop_bgr + noise).clip(0, 255).astype(np.uint8)
    codec = rng.random()
    if codec < 0.2:
        return compressed(crop_bgr, ".jpg", cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(22, 80)))
    if codec < 0.4:
        # WebP is a video codec's key frame: like H.264, it smooths faint heads away where JPEG adds blocks.
        return compressed(crop_bgr, ".webp", cv2.IMWRITE_WEBP_QUALITY, int(rng.integers(8, 70)))
    return crop_bgr


def starve(crop_bgr: Frame, rng: np.random.Generator) -> Frame:
    """A stream with too few bits, and often too few pixels: heads melt into each other."""
    crop_wh, share = size_wh(crop_bgr), min(rng.uniform(0.55, 1.3), 1)
    sent_bgr = resize(crop_bgr, (round(crop_wh[0] * share), round(crop_wh[1] * share)))
    quality = round(math.exp(rng.uniform(0, math.log(50))))
    return resize(compressed(sent_bgr, ".webp", cv2.IMWRITE_WEBP_QUALITY, quality), crop_wh)


def compressed(crop_bgr: Frame, suffix: str, setting: int, quality: int) -> Frame:
    decoded = cv2.imdecode(cv2.imencode(suffix, crop_bgr, [setting, quality])[1], cv2.IMREAD_COLOR)
    assert decoded is not None
    return decoded
