"""What is settled before any learning, without torch: which frames are held out, and the working scale."""

from collections.abc import Collection, Sequence

import cv2
import numpy as np

from crowdgauge_engine.counter import Counter
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import read_image, size_wh
from crowdgauge_training.evaluation import evenly
from crowdgauge_training.labels.image import LabelledImage

MIN_FRAMES, MAX_FRAMES = 8, 200
_MIN_HEADS = 20
_HELD_OUT_SHARE, _MIN_HELD_OUT = 0.25, 3
_MIN_PEOPLED_HELD_OUT = 2
_SCALES = (1.0, 1.5, 2.0)
"""None is smaller: what suits a quiet day would lose the far heads of a full one."""
_MAX_WORKING_PIXELS = 4_000_000
_BLOCKS = 10
_CLEARLY_BETTER = 0.85
"""For each doubling, since a larger scale is slower for ever."""


def split(
    images: Sequence[LabelledImage], learned: Collection[str]
) -> tuple[list[LabelledImage], list[LabelledImage]]:
    """To learn from, and to judge by. The latter span the crowd's sizes, and are new to every model."""
    unique = {image.digest(): image for image in images}
    if len(unique) < MIN_FRAMES:
        raise UserError(
            f"Fine-tuning needs at least {MIN_FRAMES} different labelled frames, and there are "
            f"{len(unique)}. About 20 is best."
        )
    if (heads := sum(len(image.heads_xy) for image in unique.values())) < _MIN_HEADS:
        raise UserError(
            f"The frames hold {heads} heads in all, and fine-tuning needs {_MIN_HEADS}: add fuller ones."
        )
    by_crowd = evenly(sorted(unique.items(), key=lambda pair: len(pair[1].heads_xy)), MAX_FRAMES)
    new = [image for digest, image in by_crowd if digest not in learned]
    if len(new) < _MIN_HELD_OUT:
        raise UserError(
            "The present model has learned from nearly all these frames, so none is left to judge by: "
            f"label {_MIN_HELD_OUT} new ones."
        )
    wanted = max(round(len(by_crowd) * _HELD_OUT_SHARE), _MIN_HELD_OUT)
    # On empty frames alone, a model that counts nobody would win.
    peopled, empty = ([image for image in new if bool(len(image.heads_xy)) == kind] for kind in (True, False))
    if len(peopled) < 2 * _MIN_PEOPLED_HELD_OUT - 1:
        raise UserError(
            f"Only {len(peopled)} new frames have people in them, too few to learn from and judge by: add "
            "some."
        )
    held_out = evenly(peopled, max(round(wanted * len(peopled) / len(new)), _MIN_PEOPLED_HELD_OUT))
    held_out += evenly(empty, wanted - len(held_out))
    return [image for _, image in by_crowd if image not in held_out], held_out


def best_scale(counter: Counter, images: Sequence[LabelledImage]) -> float:
    """The one at which the model already puts people most nearly in the right places."""
    errors = dict.fromkeys(_SCALES, 0.0)
    for image in evenly(images, 12):
        frame_bgr = read_image(image.path)
        width, height = size_wh(frame_bgr)
        truth = np.histogram2d(
            image.heads_xy[:, 1], image.heads_xy[:, 0], _BLOCKS, ((0, height), (0, width))
        )[0]
        for scale in _SCALES:
            if np.prod(counter.card.working_sizes.fit((width, height), scale)) > _MAX_WORKING_PIXELS:
                errors[scale] = np.inf
                continue
            cells = counter.density(frame_bgr, scale).cells
            blocks = (
                cv2.resize(cells, (_BLOCKS, _BLOCKS), interpolation=cv2.INTER_AREA) * cells.size / _BLOCKS**2
            )
            errors[scale] += float(np.abs(blocks - truth).sum())
    return min(_SCALES, key=lambda scale: errors[scale] / _CLEARLY_BETTER ** np.log2(scale))
