"""Notices a picture whose people do not stand upright: the fast model then misses most of them."""

from functools import cache

from crowdgauge.capture.shape import Shape
from crowdgauge_engine.bundle import DEFAULT_MODEL, load_bundle
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.frames import Frame

_CLEARLY_MORE, _FEWEST_MORE = 1.3, 3


@cache
def _counter() -> Counter:
    return Counter.on_cpu(load_bundle(DEFAULT_MODEL))


def better_rotation(frame_bgr: Frame, rotate: int) -> int | None:
    """The camera's `rotate` at which clearly more people are found, if there is one."""
    counts = {turn: _counter().density(Shape(turn).turned(frame_bgr)).count for turn in (0, 90, 180, 270)}
    best = max(counts, key=lambda turn: counts[turn])
    return (rotate + best) % 360 if counts[best] > _CLEARLY_MORE * counts[0] + _FEWEST_MORE else None
