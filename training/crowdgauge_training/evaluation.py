"""How far a counter's counts are from labelled ones."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from crowdgauge_engine.counter import Counter
from crowdgauge_engine.frames import read_image, size_wh
from crowdgauge_training.labels.image import LabelledImage, inside


@dataclass(frozen=True)
class Evaluation:
    images: int
    mae: float
    rmse: float
    bias: float
    """Counted minus labelled: below zero, the model misses people."""
    mean_labelled: float
    points_outside: int
    """Labels beyond the edge of their image. They are counted, as in published figures."""


def evaluate(counter: Counter, images: Iterable[LabelledImage]) -> Evaluation:
    counted, labelled, outside = [], [], 0
    for image in images:
        frame_bgr = read_image(image.path)
        counted.append(counter.density(frame_bgr).count)
        labelled.append(len(image.heads_xy))
        outside += int((~inside(image.heads_xy, size_wh(frame_bgr))).sum())
    errors = np.subtract(counted, labelled)
    return Evaluation(
        images=len(errors),
        mae=float(np.abs(errors).mean()),
        rmse=float(np.sqrt(np.square(errors).mean())),
        bias=float(errors.mean()),
        mean_labelled=float(np.mean(labelled)),
        points_outside=outside,
    )
