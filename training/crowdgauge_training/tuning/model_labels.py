"""Frames that nobody has labelled, with a teacher's maps in place of labels."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from crowdgauge_engine.backends.interface import Cells
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import images_in, read_image
from crowdgauge_training.evaluation import Evaluation, FrameResult, evenly
from crowdgauge_training.labels import split_named_by
from crowdgauge_training.labels.image import LabelledImage, digest_of

MIN_FRAMES, _MOST_FRAMES = 4, 60
_HELD_OUT_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class ModelLabelled:
    path: Path
    cells: Cells


def label(
    folder: Path, labelled: Collection[LabelledImage], teacher: Counter, scale: float
) -> list[ModelLabelled]:
    """Each different picture in the folder that has no labels, from the emptiest to the fullest."""
    if split_named_by(folder) == "test":
        raise UserError(
            f"{folder} holds test images, which are never learned from: rename it if they are not."
        )
    known = {image.digest() for image in labelled}
    paths = [
        path
        for digest, path in {digest_of(each): each for each in images_in(folder)}.items()
        if digest not in known
    ]
    maps = (
        ModelLabelled(each, teacher.density(read_image(each), scale).cells)
        for each in evenly(paths, _MOST_FRAMES)
    )
    return sorted(maps, key=lambda each: each.cells.sum())


def split(
    frames: list[ModelLabelled], learned: Collection[str]
) -> tuple[list[ModelLabelled], list[ModelLabelled]]:
    """To learn from, and to judge by."""
    new = [each for each in frames if digest_of(each.path) not in learned]
    if len(frames) < MIN_FRAMES or not new:
        raise UserError(
            f"Teaching needs at least {MIN_FRAMES} different frames, some of them new to the present model. "
            f"There are {len(frames)}, and {len(new)} are new. About 20 is best."
        )
    held_out = evenly(new, round(len(frames) * _HELD_OUT_SHARE))
    return [each for each in frames if each not in held_out], held_out


def agreement(
    counter: Counter, frames: Collection[ModelLabelled], teacher: str, scale: float | None = None
) -> Evaluation:
    results = [
        FrameResult(
            image=str(each.path),
            labelled=round(float(np.sum(each.cells))),
            counted=counter.density(read_image(each.path), scale).count,
        )
        for each in frames
    ]
    return Evaluation(
        model=counter.card.name, fingerprint=counter.fingerprint(scale), frames=results, labelled_by=teacher
    )
