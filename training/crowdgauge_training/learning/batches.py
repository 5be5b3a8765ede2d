"""Training batches. Each follows from the seed, the step and the mined negatives, so resuming is exact."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import Dataset

from crowdgauge_engine.frames import Frame
from crowdgauge_training.evaluation import evenly
from crowdgauge_training.labels.image import Points
from crowdgauge_training.learning.augmentation import degrade, plain_crop, random_crop, starve
from crowdgauge_training.learning.corpus import Corpus, Picture
from crowdgauge_training.learning.decoys import heap_of_things, littered, picture_of_nothing, wallpaper
from crowdgauge_training.learning.negatives import HardNegatives, negative, pasted_over
from crowdgauge_training.learning.paper import head_sigmas_px
from crowdgauge_training.learning.targets import density_target
from crowdgauge_training.learning.venue_faults import (
    interlaced,
    murky,
    slanted_crop,
    stage_lit,
    streamed,
)
from crowdgauge_training.recipes import Recipe, Variety

_CALIBRATION_PICTURES = 96
_NO_HEADS = np.empty((0, 2))


class Batch(NamedTuple):
    crops_bgr: Tensor
    targets: Tensor
    clear_crops_bgr: Tensor
    """The same crops before a camera's faults were added."""


class _Crop(NamedTuple):
    seen_bgr: Frame
    clear_bgr: Frame
    heads_xy: Points
    of_dense_set: bool = False


def first_late_step(recipe: Recipe) -> int:
    return round(recipe.steps * (1 - recipe.frozen_norm_share))


def crop_px_at(recipe: Recipe, step: int) -> int:
    return recipe.late_crop_px if step >= first_late_step(recipe) else recipe.crop_px


@dataclass
class Batches(Dataset[Batch]):
    """Indexed by step; gives this process's share of that step's batch."""

    corpus: Corpus
    recipe: Recipe
    seed: int
    rank: int = 0
    processes: int = 1
    hard: HardNegatives = field(default_factory=HardNegatives)
    ready_bgr: Mapping[int, Frame] = field(default_factory=dict)
    """Negatives that are made already, by their numbers. Making one takes as long as six other crops."""

    def __post_init__(self) -> None:
        again = [each for each in self.corpus.crowds if each.of_dense_set] * (self.recipe.dense_repeats - 1)
        self._by_crowd_size = sorted(self.corpus.crowds + again, key=lambda picture: len(picture.heads_xy))

    def __getitem__(self, step: int) -> Batch:
        recipe, side_px = self.recipe, crop_px_at(self.recipe, step)
        batch = recipe.late_batch if step >= first_late_step(recipe) else recipe.batch
        crops = [
            self._example(step, slot, batch, side_px) for slot in range(self.rank, batch, self.processes)
        ]
        return Batch(*(torch.from_numpy(np.stack(each)) for each in zip(*crops, strict=True)))

    def _example(
        self, step: int, slot: int, batch: int, side_px: int
    ) -> tuple[Frame, NDArray[np.float32], Frame]:
        rng, recipe = np.random.default_rng([self.seed, step, slot]), self.recipe
        band = (slot + step) % batch, batch
        if recipe.variety:
            crop = self._venue_crop(band, side_px, rng, recipe.variety)
        else:
            crop = self._daylight_crop(band, side_px, rng)
        sigma_px = (
            head_sigmas_px(crop.heads_xy, crop.of_dense_set)
            if recipe.as_in_the_paper
            else recipe.head_sigma_px
        )
        return (
            crop.seen_bgr,
            density_target(crop.heads_xy, (side_px, side_px), sigma_px)[None],
            crop.clear_bgr,
        )

    def _crowd(self, kind: float, band: tuple[int, int], rng: np.random.Generator) -> Picture:
        if kind > 1 - self.recipe.simulated_share and self.corpus.simulated:
            return self.corpus.simulated[rng.integers(len(self.corpus.simulated))]
        # Each slot draws from its own band of crowd sizes. Batches that are alike keep
        # BatchNorm's statistics steady, so that they say nothing about a crop's count.
        return self._by_crowd_size[int((band[0] + rng.random()) / band[1] * len(self._by_crowd_size))]

    def _daylight_crop(self, band: tuple[int, int], side_px: int, rng: np.random.Generator) -> _Crop:
        places, recipe, kind = (
            [each for folder in self.corpus.empty for each in folder],
            self.recipe,
            rng.random(),
        )
        heads_xy, dense = _NO_HEADS, False
        if kind < recipe.empty_share * 0.1:
            crop_bgr = picture_of_nothing(side_px, rng)
        elif kind < recipe.empty_share * 0.45 and places:
            decoy = heap_of_things if rng.random() < 0.6 else wallpaper
            crop_bgr = decoy(places[rng.integers(len(places))], side_px, rng)
        elif kind < recipe.empty_share and places:
            crop_bgr, _ = random_crop(places[rng.integers(len(places))], _NO_HEADS, side_px, rng)
        else:
            picture = self._crowd(kind, band, rng)
            crop_bgr, heads_xy = random_crop(picture.frame_bgr, picture.heads_xy, side_px, rng)
            dense = picture.of_dense_set
        seen_bgr = degrade(crop_bgr, rng)
        if rng.random() < recipe.starved_share:
            seen_bgr = starve(seen_bgr, rng)
        return _Crop(seen_bgr, crop_bgr, heads_xy, dense)

    def _venue_crop(
        self, band: tuple[int, int], side_px: int, rng: np.random.Generator, variety: Variety
    ) -> _Crop:
        kind, plain, heads_xy = rng.random(), rng.random() < variety.plain, _NO_HEADS
        if kind < self.recipe.empty_share * 0.1:
            crop_bgr = picture_of_nothing(side_px, rng)
        elif kind < self.recipe.empty_share and self.corpus.empty:
            crop_bgr = self._negative(side_px, rng, variety)
        else:
            picture = self._crowd(kind, band, rng)
            if plain:
                crop_bgr, heads_xy = plain_crop(picture.frame_bgr, picture.heads_xy, side_px, rng)
            else:
                crop_bgr, heads_xy = slanted_crop(picture.frame_bgr, picture.heads_xy, side_px, rng, variety)
                if rng.random() < variety.pasted and self.corpus.empty:
                    crop_bgr, heads_xy = pasted_over(
                        crop_bgr, heads_xy, self._negative(side_px, rng, variety), rng
                    )
                if rng.random() < variety.littered:
                    crop_bgr = littered(crop_bgr, rng, most=900)
        if plain:
            return _Crop(crop_bgr, crop_bgr, heads_xy)
        seen_bgr = stage_lit(crop_bgr, rng) if rng.random() < variety.stage_lit else crop_bgr
        if variety.murky and rng.random() < variety.murky:
            seen_bgr = murky(seen_bgr, rng)
        elif rng.random() < variety.degraded:
            seen_bgr = degrade(seen_bgr, rng)
        for share, fault in (
            (variety.interlaced, interlaced),
            (variety.streamed, streamed),
        ):
            if rng.random() < share:
                seen_bgr = fault(seen_bgr, rng)
        return _Crop(seen_bgr, crop_bgr, heads_xy)

    def _negative(self, side_px: int, rng: np.random.Generator, variety: Variety) -> Frame:
        picture = self.ready_bgr.get(number := self.hard.draw(rng))
        if picture is None or len(picture) != side_px:
            picture = negative(self.corpus.empty, number, side_px, variety.grit)
        return np.ascontiguousarray(picture[:, :: rng.choice([-1, 1])])


def calibration_frames(corpus: Corpus, recipe: Recipe) -> list[Frame]:
    """With all that the network has learned to see, or INT8 would clip what coloured light does to it."""
    frames_bgr = [each.frame_bgr for each in evenly(corpus.crowds, _CALIBRATION_PICTURES)]
    if recipe.variety:
        batches = Batches(corpus, replace(recipe, batch=8, late_batch=8), seed=0)
        for index in range(0, len(frames_bgr), 2):
            frames_bgr[index] = np.hstack(list(batches[index].crops_bgr.numpy()))
    return frames_bgr
