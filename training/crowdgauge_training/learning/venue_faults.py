"""Random versions of what venues do to a picture, and photo collections lack."""

import colorsys
import math

import cv2
import numpy as np
from numpy.typing import NDArray

from crowdgauge_engine.frames import Frame, resize, size_wh
from crowdgauge_training.labels.image import Points, inside
from crowdgauge_training.learning.augmentation import random_crop
from crowdgauge_training.recipes import Variety
from crowdgauge_training.spoiling import through_h264, under_light


def slanted_crop(
    frame_bgr: Frame, heads_xy: Points, side_px: int, rng: np.random.Generator, variety: Variety
) -> tuple[Frame, Points]:
    """People lean and shorten under a steep camera, and are thin in a recorder's squeezed picture."""
    angle, squash_xy, kind = 0.0, np.ones(2), rng.random()
    if kind < variety.turned:
        angle = math.radians(rng.uniform(-180, 180) if rng.random() < 0.35 else rng.uniform(-50, 50))
        squash_xy[1] = rng.uniform(0.55, 0.95) if rng.random() < 0.5 else 1
    elif kind < variety.turned + variety.squeezed:
        squash_xy[0] = rng.uniform(0.48, 0.8)
    else:
        return random_crop(frame_bgr, heads_xy, side_px, rng, variety.zooms(rng))
    cos, sin = math.cos(angle), math.sin(angle)
    slant = np.array([[cos, -sin], [sin, cos]]) * squash_xy
    wide_px = math.ceil(side_px * (abs(cos) + abs(sin)) / squash_xy.min())
    wide_bgr, heads_xy = random_crop(frame_bgr, heads_xy, wide_px, rng, variety.zooms(rng))
    # OpenCV puts a pixel's centre at a whole number, and labels put its corner there.
    shift = (side_px - 1) / 2 - slant @ np.full(2, (wide_px - 1) / 2)
    crop_bgr = cv2.warpAffine(
        wide_bgr,
        np.c_[slant, shift],
        (side_px, side_px),
        flags=cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )
    heads_xy = (heads_xy - wide_px / 2) @ slant.T + side_px / 2
    return crop_bgr, heads_xy[inside(heads_xy, (side_px, side_px))]


def _lamp_bgr(rng: np.random.Generator) -> NDArray[np.float64]:
    return np.array(colorsys.hsv_to_rgb(rng.random(), min(rng.uniform(0.55, 1.1), 1), rng.uniform(0.6, 1.5)))


def stage_lit(crop_bgr: Frame, rng: np.random.Generator) -> Frame:
    """One colour, or several side by side."""
    lamps = int(rng.choice([1, 1, 1, 2, 3]))
    gains_bgr = [[_lamp_bgr(rng) for _ in range(lamps)] for _ in range(lamps)]
    return under_light(crop_bgr, gains_bgr, cv2.INTER_LINEAR if rng.random() < 0.7 else cv2.INTER_NEAREST)


def interlaced(crop_bgr: Frame, rng: np.random.Generator) -> Frame:
    """Every other line was taken a moment later, when people had moved."""
    width, height = size_wh(crop_bgr)
    moved_px = cv2.resize(rng.normal(0, 2.5, (4, 4)) + rng.normal(0, 3), (width, height))
    moved_px[::2] *= -1
    across, down = np.meshgrid(np.arange(width), np.arange(height))
    sources = (across + moved_px / 2).astype(np.float32), down.astype(np.float32)
    return cv2.remap(crop_bgr, *sources, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def streamed(crop_bgr: Frame, rng: np.random.Generator) -> Frame:
    """Through H.264, at times at another size than it is counted at."""
    crop_wh, share = size_wh(crop_bgr), 1 if rng.random() < 0.6 else rng.uniform(0.6, 1.4)
    width, height = (round(side * share / 2) * 2 for side in crop_wh)
    return resize(through_h264(resize(crop_bgr, (width, height)), qp=int(rng.integers(26, 45))), crop_wh)


def murky(crop_bgr: Frame, rng: np.random.Generator) -> Frame:
    """Out of focus, at night, or in haze: poor, but not so poor that nobody could be made out."""
    kind, gain, lift, noise = rng.integers(4), 1.0, 0.0, rng.uniform(0, 3)
    if kind == 0:
        crop_bgr = cv2.GaussianBlur(crop_bgr, (0, 0), rng.uniform(1, 2.6))
    elif kind == 1:
        gain, lift = rng.uniform(0.1, 0.4), rng.uniform(0, 25)
    elif kind == 2:
        gain, lift, noise = rng.uniform(0.5, 1), rng.uniform(0, 30), rng.uniform(8, 22)
    else:
        gain = rng.uniform(0.15, 0.45)
        lift = (1 - gain) * rng.uniform(120, 230)
    grain = rng.standard_normal((*crop_bgr.shape[:2], rng.choice([1, 3])), np.float32) * noise
    return np.asarray((crop_bgr * np.float32(gain) + lift + grain).round().clip(0, 255), np.uint8)
