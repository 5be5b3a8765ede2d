"""Pictures without people, and the search for those that fool the network as it stands."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from crowdgauge_engine.frames import Frame, resize, size_wh
from crowdgauge_training.labels.image import Points
from crowdgauge_training.learning.augmentation import random_crop
from crowdgauge_training.learning.decoys import grit, heap_of_things, littered, scattered_tiles, wallpaper

_MOST_PEOPLE = 8.0
"""A negative that draws more is shown no more often for it."""
_LEAST_PEOPLE = 0.03
"""So that every negative keeps a chance."""


def negative(places: Sequence[Sequence[Frame]], number: int, side_px: int, grit_share: float = 0) -> Frame:
    """The same number always makes the same picture. Each folder of places is drawn from as often."""
    rng = np.random.default_rng(number)
    folder = places[int(rng.integers(len(places)))]
    place_bgr, kind = folder[int(rng.integers(len(folder)))], rng.random()
    if grit_share and rng.random() < grit_share:
        return grit(place_bgr, side_px, rng)
    if kind < 0.35:
        return scattered_tiles(place_bgr, side_px, rng)
    if kind < 0.45:
        return heap_of_things(place_bgr, side_px, rng)
    if kind < 0.5:
        return wallpaper(place_bgr, side_px, rng)
    crop_bgr, _ = random_crop(place_bgr, np.empty((0, 2)), side_px, rng, (0.4, 1.8))
    return littered(crop_bgr, rng) if kind < 0.7 else crop_bgr


@dataclass(frozen=True)
class NegativeBatches:
    places: Sequence[Sequence[Frame]]
    numbers: Sequence[Sequence[int]]
    side_px: int
    grit_share: float

    def __getitem__(self, index: int) -> Frame:
        return np.stack(
            [negative(self.places, each, self.side_px, self.grit_share) for each in self.numbers[index]]
        )


@dataclass(frozen=True)
class HardNegatives:
    numbers: tuple[int, ...] = ()
    people: tuple[float, ...] = ()
    """How many the network saw in each."""

    def mined_again(
        self, count: Callable[[Sequence[int]], Sequence[float]], how_many: int, rng: np.random.Generator
    ) -> Self:
        """The hardest quarter are counted again, beside new ones."""
        kept = [self.numbers[index] for index in np.argsort(self.people)[::-1][: how_many // 4]]
        numbers = (*kept, *rng.integers(2**62, size=how_many - len(kept)).tolist())
        return type(self)(numbers, tuple(count(numbers)))

    def draw(self, rng: np.random.Generator) -> int:
        if not self.numbers or rng.random() < 0.2:
            return int(rng.integers(2**62))
        chances = np.clip(self.people, _LEAST_PEOPLE, _MOST_PEOPLE)
        return self.numbers[rng.choice(len(chances), p=chances / chances.sum())]


def pasted_over(
    crop_bgr: Frame, heads_xy: Points, negative_bgr: Frame, rng: np.random.Generator
) -> tuple[Frame, Points]:
    """Beside people, as litter and gravel are. Alone, they teach only that a whole crop is empty."""
    hills = resize(rng.random((3, 3)).astype(np.float32), size_wh(crop_bgr))
    covered: NDArray[np.bool_] = hills < np.quantile(hills[::8, ::8], rng.uniform(0.15, 0.55))
    opacity = cv2.GaussianBlur(covered.astype(np.float32), (0, 0), rng.uniform(0.5, 2.5))
    across, down = heads_xy.astype(int).T
    return cv2.blendLinear(negative_bgr, crop_bgr, opacity, 1 - opacity), heads_xy[~covered[down, across]]
