"""The ranges of input shapes for which engines are built."""

import math
from dataclasses import dataclass
from typing import Self, TypeAlias

from crowdgauge_engine.card import SIZE_MULTIPLE

Size: TypeAlias = tuple[int, int]
"""Width and height."""
MAX_BATCH = 8
_MAX_BATCH_PIXELS = MAX_BATCH * 1280 * 720
"""The GPU memory that a batch takes grows with its pixels."""


def batch_for(size_wh: Size) -> int:
    return min(max(_MAX_BATCH_PIXELS // (size_wh[0] * size_wh[1]), 1), MAX_BATCH)


@dataclass(frozen=True)
class Profile:
    smallest_wh: Size
    usual_wh: Size
    largest_wh: Size
    batch: int
    """At most."""

    @classmethod
    def for_cameras(cls, size_wh: Size) -> Self:
        return cls(size_wh, size_wh, size_wh, batch_for(size_wh))

    @classmethod
    def covering(cls, size_wh: Size) -> Self:
        """In coarse steps, so that a folder of photos needs few engines."""
        width, height = (max(math.ceil(side / 1024), 2) * 1024 for side in size_wh)
        return cls((2 * SIZE_MULTIPLE, 2 * SIZE_MULTIPLE), (1280, 720), (width, height), 1)

    def covers(self, size_wh: Size) -> bool:
        return all(self.smallest_wh[axis] <= size_wh[axis] <= self.largest_wh[axis] for axis in (0, 1))

    def shapes(self) -> list[tuple[int, int, int, int]]:
        """TensorRT's minimum, optimum and maximum."""
        batches, sizes = (
            (1, (self.batch + 1) // 2, self.batch),
            (self.smallest_wh, self.usual_wh, self.largest_wh),
        )
        return [(batch, height, width, 3) for batch, (width, height) in zip(batches, sizes, strict=True)]

    def __str__(self) -> str:
        size = "{}×{}".format(*self.largest_wh)
        return f"{size} frames" if self.smallest_wh == self.largest_wh else f"any frame up to {size}"


GENERAL = Profile.covering((2048, 2048))
"""For photos, and for a camera whose own engine is still being built."""
