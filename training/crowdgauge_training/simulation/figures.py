"""People, drawn as flat figures that face the camera."""

from functools import lru_cache

import cv2
import numpy as np

from crowdgauge_engine.frames import Frame

LOOKS = 96
GAIT_STEPS = 4
HEAD_SHARE_OF_HEIGHT = 0.93
_WIDTH, _HEIGHT = 72, 160
_SKIN = ((178, 200, 238), (150, 178, 226), (120, 158, 208), (92, 128, 178), (66, 96, 144), (50, 70, 108))
_HAIR = ((22, 22, 26), (26, 30, 40), (30, 42, 64), (40, 66, 104), (92, 146, 186), (150, 150, 154))
_TOPS = (
    (44, 42, 42), (70, 62, 58), (226, 228, 228), (150, 148, 146), (110, 66, 40), (168, 120, 70),
    (58, 58, 164), (72, 104, 72), (80, 170, 206), (130, 160, 186), (140, 120, 196), (96, 52, 34),
)  # fmt: skip
_TROUSERS = ((40, 36, 34), (92, 62, 44), (128, 94, 68), (72, 70, 70), (112, 136, 152))


@lru_cache(maxsize=LOOKS * (GAIT_STEPS + 1))
def _drawing(look: int, gait: int, from_behind: bool) -> Frame:
    """BGRA with the colours multiplied by alpha, so that it can be resized without a fringe."""
    rng = np.random.default_rng(look)
    skin, hair, top, trousers = (
        np.array(colours[rng.integers(len(colours))]) * rng.uniform(0.88, 1.06)
        for colours in (_SKIN, _HAIR, _TOPS, _TROUSERS)
    )
    shoulder, long_hair, sleeves, bag = int(rng.integers(15, 19)), *(rng.random(3) < (0.35, 0.6, 0.3))
    canvas = np.zeros((_HEIGHT, _WIDTH, 4), np.uint8)
    middle, stride = _WIDTH // 2, (0, 8, 0, -8)[gait]

    def limb(start: tuple[int, int], end: tuple[int, int], colour: Frame, width: int) -> None:
        ends = (middle + start[0], start[1]), (middle + end[0], end[1])
        cv2.line(canvas, *ends, (*colour.tolist(), 255), width, cv2.LINE_AA)

    def oval(centre: tuple[int, int], radii: tuple[int, int], colour: Frame, alpha: int = 255) -> None:
        at = middle + centre[0], centre[1]
        cv2.ellipse(canvas, at, radii, 0, 0, 360, (*colour.tolist(), alpha), -1, cv2.LINE_AA)

    oval((3, 150), (24, 8), np.zeros(3), 70)
    for side in (-1, 1):
        foot_y = 148 - max(side * stride, 0)
        limb((side * 7, 88), (side * 7, foot_y - 5), trousers * (1 - 0.08 * side), 12)
        oval((side * 7, foot_y + 2), (6, 5), np.full(3, 30 + 170 * (look % 4 == 0)))
        elbow, hand = (side * (shoulder + 4), 62), (side * (shoulder + 3), 86 + side * stride // 2)
        limb(elbow, hand, top * 0.82 if sleeves else skin, 7)
        limb((side * shoulder, 37), elbow, top * 0.86, 9)
        oval(hand, (4, 5), skin)
    torso = np.array([(-shoulder, 36), (shoulder, 36), (13, 90), (-13, 90)]) + np.array([middle, 0])
    cv2.fillConvexPoly(canvas, torso, (*top.tolist(), 255), cv2.LINE_AA)
    oval((0, 37), (shoulder + 2, 9), top * 1.05)
    if bag and from_behind:
        limb((0, 50), (0, 66), trousers * 0.8, 20)
    elif look % 3 == 0 and not from_behind:
        limb((0, 36), (0, 86), 255 - top * 0.8, 6)
    if long_hair:
        oval((0, 23), (12, 16), hair)
    limb((0, 24), (0, 31), hair if long_hair and from_behind else skin * 0.8, 8)
    oval((0, 13), (11, 12), hair)
    if not from_behind:
        oval((0, 18), (8, 10), skin)
        for side in (-1, 1):
            oval((side * 4, 17), (1, 1), skin * 0.35)
        limb((-2, 24), (2, 24), skin * 0.65, 1)
    light = np.outer(np.linspace(1.04, 0.8, _HEIGHT), np.linspace(1.2, 0.74, _WIDTH))
    canvas[..., :3] = np.minimum(canvas[..., :3] * light[..., None], canvas[..., 3:])
    return canvas


@lru_cache(maxsize=1024)
def _sprite(look: int, gait: int, from_behind: bool, size_wh: tuple[int, int]) -> tuple[Frame, Frame]:
    """The figure's colours, and how much of the background shows through."""
    resized = cv2.resize(_drawing(look, gait, from_behind), size_wh, interpolation=cv2.INTER_AREA)
    return resized[..., :3].copy(), cv2.cvtColor(255 - resized[..., 3], cv2.COLOR_GRAY2BGR)


def draw_figure(
    frame_bgr: Frame, head_xy: tuple[float, float], height_px: float, look: int, gait: int, from_behind: bool
) -> None:
    height = max(4, round(height_px))
    width = max(2, round(height * _WIDTH / _HEIGHT))
    left = round(head_xy[0] - width / 2)
    top = round(head_xy[1] - height * (1 - HEAD_SHARE_OF_HEIGHT))
    behind = frame_bgr[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
    if behind.size:
        colours, clearness = _sprite(look, gait, from_behind, (width, height))
        x, y = max(-left, 0), max(-top, 0)
        shown = np.s_[y : y + behind.shape[0], x : x + behind.shape[1]]
        behind[:] = cv2.add(cv2.multiply(behind, clearness[shown], scale=1 / 255), colours[shown])
