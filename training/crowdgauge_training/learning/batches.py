"""Training batches. Each is a function of the seed and the step alone, which makes resuming exact."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import Dataset

from crowdgauge_engine.frames import Frame
from crowdgauge_training.learning.augmentation import degrade, random_crop, starve
from crowdgauge_training.learning.corpus import Corpus
from crowdgauge_training.learning.decoys import heap_of_things, picture_of_nothing, wallpaper
from crowdgauge_training.learning.paper import head_sigmas_px
from crowdgauge_training.learning.targets import density_target
from crowdgauge_training.recipes import Recipe


class Batch(NamedTuple):
    crops_bgr: Tensor
    targets: Tensor
    clear_crops_bgr: Tensor
    """The same crops before a camera's faults were added."""


def first_late_step(recipe: Recipe) -> int:
    return round(recipe.steps * (1 - recipe.frozen_norm_share))


@dataclass
class Batches(Dataset[Batch]):
    """Indexed by step; gives this process's share of that step's batch."""

    corpus: Corpus
    recipe: Recipe
    seed: int
    rank: int = 0
    processes: int = 1

    def __post_init__(self) -> None:
        self._by_crowd_size = sorted(self.corpus.crowds, key=lambda picture: len(picture.heads_xy))

    def __getitem__(self, step: int) -> Batch:
        recipe, late = self.recipe, step >= first_late_step(self.recipe)
        batch, side_px = (recipe.late_batch, recipe.late_crop_px) if late else (recipe.batch, recipe.crop_px)
        crops = [self._crop(step, slot, batch, side_px) for slot in range(self.rank, batch, self.processes)]
        return Batch(*(torch.from_numpy(np.stack(each)) for each in zip(*crops, strict=True)))

    def _crop(
        self, step: int, slot: int, batch: int, side_px: int
    ) -> tuple[Frame, NDArray[np.float32], Frame]:
        rng = np.random.default_rng([self.seed, step, slot])
        corpus, recipe, kind = self.corpus, self.recipe, rng.random()
        dense = False
        if kind < recipe.empty_share * 0.1:
            crop_bgr, heads_xy = picture_of_nothing(side_px, rng), np.empty((0, 2))
        elif kind < recipe.empty_share * 0.45 and corpus.empty:
            decoy = heap_of_things if rng.random() < 0.6 else wallpaper
            place = corpus.empty[rng.integers(len(corpus.empty))]
            crop_bgr, heads_xy = decoy(place.frame_bgr, side_px, rng), np.empty((0, 2))
        else:
            if kind < recipe.empty_share and corpus.empty:
                picture = corpus.empty[rng.integers(len(corpus.empty))]
            elif kind > 1 - recipe.simulated_share and corpus.simulated:
                picture = corpus.simulated[rng.integers(len(corpus.simulated))]
            else:
                # Each slot draws from its own band of crowd sizes. Batches that are alike keep
                # BatchNorm's statistics steady, so that they say nothing about a crop's count.
                band = (slot + step) % batch + rng.random()
                picture = self._by_crowd_size[int(band / batch * len(self._by_crowd_size))]
            crop_bgr, heads_xy = random_crop(picture.frame_bgr, picture.heads_xy, side_px, rng)
            dense = picture.of_dense_set
        sigma_px = head_sigmas_px(heads_xy, dense) if recipe.as_in_the_paper else recipe.head_sigma_px
        seen_bgr = degrade(crop_bgr, rng)
        if rng.random() < recipe.starved_share:
            seen_bgr = starve(seen_bgr, rng)
        return seen_bgr, density_target(heads_xy, (side_px, side_px), sigma_px)[None], crop_bgr
