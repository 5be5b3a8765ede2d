"""What stands still in the simulated venue: the paving, the back wall with its gates, the barrier."""

from collections.abc import Sequence

import cv2
import numpy as np

from crowdgauge_engine.frames import Frame
from crowdgauge_training.simulation.crowd import BARRIER_Y_M, GATES_X_M, WALL_Y_M
from crowdgauge_training.simulation.pinhole import PinholeCamera

_FLOOR_HALF_WIDTH_M = 30
_TEXELS_PER_M = 32


def _fill(
    frame_bgr: Frame, camera: PinholeCamera, corners_xyz: Sequence[Sequence[float]], colour: Sequence[float]
) -> None:
    sixteenths = np.round(camera.project(corners_xyz) * 16).astype(np.int32)
    cv2.fillConvexPoly(frame_bgr, sixteenths, colour, cv2.LINE_AA, shift=4)


def _panel(x_m: tuple[float, float], y_m: float, z_m: tuple[float, float]) -> list[tuple[float, ...]]:
    """The corners of an upright rectangle that faces the camera."""
    return [(x_m[0], y_m, z_m[0]), (x_m[1], y_m, z_m[0]), (x_m[1], y_m, z_m[1]), (x_m[0], y_m, z_m[1])]


def _paving(rng: np.random.Generator) -> Frame:
    slabs_wh = 2 * _FLOOR_HALF_WIDTH_M, int(WALL_Y_M) + 1
    texels_wh = slabs_wh[0] * _TEXELS_PER_M, slabs_wh[1] * _TEXELS_PER_M
    shade: Frame = cv2.resize(rng.normal(1, 0.03, slabs_wh[::-1]), texels_wh, interpolation=cv2.INTER_NEAREST)
    shade *= cv2.resize(rng.normal(1, 0.04, (12, 24)), texels_wh, interpolation=cv2.INTER_CUBIC)
    shade *= rng.normal(1, 0.025, shade.shape)
    shade[::_TEXELS_PER_M] *= 0.8
    shade[:, ::_TEXELS_PER_M] *= 0.8
    shade[: int(BARRIER_Y_M * _TEXELS_PER_M)] *= 0.45
    stone = (rng.uniform(120, 165) + rng.uniform(-6, 6, 3) + (-5, 0, 3)).astype(np.float32)
    return (shade[..., None].astype(np.float32) * stone).clip(0, 255).astype(np.uint8)


def draw_background(camera: PinholeCamera, seed: int) -> Frame:
    texel_to_floor = np.array(
        [[1 / _TEXELS_PER_M, 0, -_FLOOR_HALF_WIDTH_M], [0, 1 / _TEXELS_PER_M, 0], [0, 0, 1]]
    )
    frame_bgr = cv2.warpPerspective(
        _paving(np.random.default_rng(seed)),
        camera.matrix[:, [0, 1, 3]] @ texel_to_floor,
        camera.frame_wh,
        borderMode=cv2.BORDER_REPLICATE,
    )
    _fill(frame_bgr, camera, _panel((-60, 60), WALL_Y_M, (0, 12)), (84, 72, 64))
    _fill(frame_bgr, camera, _panel((-60, 60), WALL_Y_M, (0, 0.5)), (62, 54, 50))
    for x_m in np.arange(-57.75, 60, 5.5):
        _fill(frame_bgr, camera, _panel((x_m - 0.25, x_m + 0.25), WALL_Y_M, (0, 12)), (112, 102, 96))
    for x_m in GATES_X_M:
        _fill(frame_bgr, camera, _panel((x_m - 1.9, x_m + 1.9), WALL_Y_M, (0, 2.7)), (150, 146, 142))
        _fill(frame_bgr, camera, _panel((x_m - 1.7, x_m + 1.7), WALL_Y_M, (0, 2.5)), (34, 30, 28))
        _fill(frame_bgr, camera, _panel((x_m - 0.5, x_m + 0.5), WALL_Y_M, (2.8, 3.1)), (110, 170, 60))
    return frame_bgr


def draw_barrier(frame_bgr: Frame, camera: PinholeCamera) -> None:
    for x_m in np.arange(-12.0, 12.0):
        _fill(frame_bgr, camera, _panel((x_m, x_m + 1), BARRIER_Y_M, (0, 1.1)), (150, 146, 142))
        _fill(frame_bgr, camera, _panel((x_m + 0.05, x_m + 0.95), BARRIER_Y_M, (0.08, 1)), (82, 78, 76))
    _fill(frame_bgr, camera, _panel((-12, 12), BARRIER_Y_M, (1.08, 1.16)), (204, 202, 198))
