"""Splits labelled images for cross-validation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crowdgauge_engine.errors import UserError
from crowdgauge_training.labels.image import LabelledSet


def split_off(sets: Sequence[LabelledSet], fold: int, folds: int, seed: int) -> list[LabelledSet]:
    """The sets without that fold's images, and then those as the only test set. Test folders take no part."""
    validation = [each for each in sets if each.split == "validation"]
    sets = [each for each in sets if each.split not in ("test", "validation")]
    images = [image for each in sets for image in each.images]
    if len(images) < folds:
        raise UserError(f"{folds} folds need at least as many images outside the test folders.")
    held = [images[index] for index in np.random.default_rng(seed).permutation(len(images))[fold::folds]]
    rest = [replace(each, images=[image for image in each.images if image not in held]) for each in sets]
    return [*rest, *validation, LabelledSet(held, name=f"fold {fold + 1} of {folds}", split="test")]
