"""Ways to hide a crowd. Each takes a frame, how far it has got from 0 to 1, and the time."""

from collections.abc import Callable
from functools import cache

import cv2
import numpy as np

from crowdgauge_engine.frames import Frame, size_wh

Spoiler = Callable[[Frame, float, float], Frame]
_noise = np.random.default_rng(0)


def _bytes(values: np.ndarray) -> Frame:
    return values.clip(0, 255).astype(np.uint8)


def _blurred(frame: Frame, sigma_px: float) -> Frame:
    return cv2.GaussianBlur(frame, (0, 0), sigma_px) if sigma_px > 0.2 else frame


def _grain(frame: Frame, sigma: float) -> np.ndarray:
    return _noise.standard_normal((*frame.shape[:2], 1), np.float32) * sigma


@cache
def _clouds(frame_wh: tuple[int, int], lumps: int, seed: int = 0) -> np.ndarray:
    """Smooth, and evenly spread from 0 to 1."""
    smooth = cv2.resize(
        np.random.default_rng(seed).random((lumps, lumps)), frame_wh, None, 0, 0, cv2.INTER_CUBIC
    )
    ranks = smooth.ravel().argsort().argsort() / smooth.size
    return ranks.reshape(*smooth.shape, 1).astype(np.float32)


def _places(frame: Frame) -> tuple[np.ndarray, np.ndarray]:
    height, width = frame.shape[:2]
    across, down = np.linspace(0, 1, width, dtype=np.float32), np.linspace(0, 1, height, dtype=np.float32)
    return across[None, :, None], down[:, None, None]


def _behind(frame: Frame, cover: np.ndarray | float, opacity: np.ndarray | float) -> Frame:
    return _bytes(frame + (np.float32(cover) - frame) * np.clip(opacity, 0, 1, dtype=np.float32))


def blackout(frame: Frame, share: float, _: float) -> Frame:
    return _bytes(frame * np.float32(0.02**share) + 28 * share + _grain(frame, 4 * share))


def smoke(frame: Frame, share: float, _: float) -> Frame:
    return _behind(_blurred(frame, 1.2 * share), 190, 1 - 0.05**share)


def drifting_smoke(frame: Frame, share: float, time_s: float) -> Frame:
    thickness = np.roll(_clouds(size_wh(frame), 5), round(6 * time_s), axis=1)
    return _behind(frame, 150 + 60 * _clouds(size_wh(frame), 9, 1), 1 - 0.01 ** (share * (0.15 + thickness)))


def defocus(frame: Frame, share: float, _: float) -> Frame:
    return _blurred(frame, 9 * share**1.5)


def glare(frame: Frame, share: float, _: float) -> Frame:
    across, down = _places(frame)
    return _bytes(frame + 600 * share**1.5 * np.exp(-((across - 0.55) ** 2 + (down - 0.4) ** 2) / 0.2))


def cloth(frame: Frame, share: float, _: float) -> Frame:
    across, down = _places(frame)
    folds = np.float32([60, 50, 170]) * (1 + 0.2 * np.sin(23 * across + 7 * down))
    return _behind(frame, folds, (0.95 * share - across) * 60)


def banner(frame: Frame, share: float, _: float) -> Frame:
    """In focus, and with as much detail as a crowd."""
    height = len(frame)
    printed = np.full_like(frame, (140, 60, 20))
    for line in range(0, height, 56):
        cv2.putText(printed, "WELCOME 2027 " * 4, (-line // 3, line + 44), 0, 1.5, (240, 240, 240), 4)
    down = round(0.8 * share * height)
    return np.vstack([printed[height - down :], frame[down:]])


def noise(frame: Frame, share: float, _: float) -> Frame:
    return _bytes(frame * np.float32(1 - 0.7 * share) + 40 * share + _grain(frame, 45 * share))


def condensation(frame: Frame, share: float, _: float) -> Frame:
    misted = _blurred(frame, 7) * np.float32(0.55) + 85
    return _behind(frame, misted, (1.3 * share - _clouds(size_wh(frame), 3, 2)) * 3)


def raindrops(frame: Frame, share: float, _: float) -> Frame:
    lens = cv2.flip(_blurred(frame, 5), 0)
    return _behind(frame, lens, (0.85 * share - _clouds(size_wh(frame), 22, 3)) * 8)


def mud(frame: Frame, share: float, _: float) -> Frame:
    splashes = np.float32([35, 55, 75]) * (0.7 + 0.6 * _clouds(size_wh(frame), 30, 5))
    return _behind(frame, splashes, (0.8 * share - _clouds(size_wh(frame), 7, 4)) * 12)


def overexposure(frame: Frame, share: float, _: float) -> Frame:
    return _bytes(frame * np.float32(9**share) + 90 * share)


def shaking(frame: Frame, share: float, _: float) -> Frame:
    return cv2.blur(frame, (1 + round(40 * share**1.5), 1))


def pixelation(frame: Frame, share: float, _: float) -> Frame:
    shrunk = 1 / (1 + 11 * share**1.5)
    small = cv2.resize(frame, None, fx=shrunk, fy=shrunk, interpolation=cv2.INTER_AREA)
    return cv2.resize(small, size_wh(frame), interpolation=cv2.INTER_NEAREST)


def leaves(frame: Frame, share: float, time_s: float) -> Frame:
    across, _ = _places(frame)
    swayed = np.roll(_clouds(size_wh(frame), 28, 6), round(5 * np.sin(time_s)), axis=1)
    green = np.float32([30, 110, 50]) * (0.4 + _clouds(size_wh(frame), 90, 7))
    return _behind(frame, green, (1.5 * share - 0.9 * across - 0.6 * swayed) * 40)


def backlight(frame: Frame, share: float, _: float) -> Frame:
    """The camera exposes for something bright, and all but the highlights sink into black."""
    return _bytes(255 * (frame / np.float32(255)) ** np.float32(1 + 7 * share**1.5) + 10 * share)


def dust(frame: Frame, share: float, _: float) -> Frame:
    """On the dome, lit from the side: a veil, with soft specks."""
    specks = _blurred((_clouds(size_wh(frame), 60, 8) > 1 - 0.45 * share).astype(np.float32), 3)[..., None]
    return _behind(_blurred(frame, 2 * share), np.float32([150, 170, 185]), 0.55 * share + 0.6 * specks)


TUNED_ON: list[Spoiler] = [
    *(blackout, smoke, drifting_smoke, defocus, glare, cloth, banner, noise),
    *(raindrops, mud, leaves, shaking, pixelation),
]
HELD_OUT: list[Spoiler] = [condensation, overexposure, backlight, dust]
"""No rule or threshold was chosen by these."""
