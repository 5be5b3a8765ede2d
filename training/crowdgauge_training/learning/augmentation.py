"""Random crops, and the faults of real cameras."""

import math

import cv2
import numpy as np

from crowdgauge_engine.frames import Frame, resize, size_wh
from crowdgauge_training.labels.image import Points, inside


def random_crop(
    frame_bgr: Frame, heads_xy: Points, side_px: int, rng: np.random.Generator
) -> tuple[Frame, Points]:
    """A square at a random zoom, perhaps mirrored, with the heads that lie in it."""
    # One crop in ten is a close-up: the data sets have few large heads, and real cameras many.
    low, high = (1.5, 2.4) if rng.random() < 0.1 else (0.62, 1.5)
    zoom = math.exp(rng.uniform(math.log(low), math.log(high))) * np.exp(rng.uniform(-0.07, 0.07, 2))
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


def degrade(crop_bgr: Frame, rng: np.random.Generator) -> Frame:
    """Other light, a poorer lens and sensor, and compression."""
    if rng.random() < 0.6:
        levels = np.linspace(0, 1, 256)[:, None] ** math.exp(rng.uniform(-0.45, 0.45))
        levels = levels * rng.uniform(0.75, 1.15) * rng.uniform(0.92, 1.08, 3)
        if rng.random() < 0.25:
            contrast = rng.uniform(0.4, 0.9)
            levels = levels * contrast + (1 - contrast) * rng.uniform(0, 0.8)
        crop_bgr = cv2.LUT(crop_bgr, (levels * 255).round().clip(0, 255).astype(np.uint8)[None])
    if rng.random() < 0.3:
        grey = cv2.cvtColor(cv2.cvtColor(crop_bgr, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        saturation = 0.0 if rng.random() < 0.4 else rng.uniform(0.3, 1.4)
        crop_bgr = cv2.addWeighted(crop_bgr, saturation, grey, 1 - saturation, 0)
    if rng.random() < 0.15:
        crop_bgr = cv2.GaussianBlur(crop_bgr, (0, 0), rng.uniform(0.4, 1.2))
    if rng.random() < 0.12:
        noise = rng.standard_normal(crop_bgr.shape, np.float32) * rng.uniform(2, 9)
        crop_bgr = (crop_bgr + noise).clip(0, 255).astype(np.uint8)
    if rng.random() < 0.25:
        _, jpeg = cv2.imencode(".jpg", crop_bgr, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(22, 80))])
        decoded = cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
        assert decoded is not None
        crop_bgr = decoded
    return crop_bgr


def picture_of_nothing(side_px: int, rng: np.random.Generator) -> Frame:
    """A flat colour or noise of some grain, as a failing camera sends."""
    grain = int(rng.choice([1, 1, 2, 4, 8]))
    noise = rng.uniform(-1, 1, (side_px // grain, side_px // grain, rng.choice([1, 3])))
    level = rng.uniform(-40, 295) + rng.normal(0, 15, 3) if rng.random() < 0.6 else np.full(3, 128)
    picture = (level + noise * rng.choice([0, 10, 50, 128])).clip(0, 255).astype(np.uint8)
    return resize(picture, (side_px, side_px))
