"""Dense crowds to rehearse on, since a venue that is labelled on a quiet day will later be full.

No photographs of crowds ship with Crowdgauge. These are collages of the venue's own people and the
simulator's, and what is asked of the new model is only that it counts them as the old one did.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from crowdgauge_engine.frames import Frame, resize
from crowdgauge_training.learning.augmentation import degrade
from crowdgauge_training.learning.corpus import Picture
from crowdgauge_training.simulation.venue import DEMO_SEED, SimulatedVenue

_MOST_BUSTS = 500
_BUST_WH = (32, 48)
_HEAD_Y = 0.25
"""Down a bust, which is two heads wide."""


def busts(pictures: Sequence[Picture], rng: np.random.Generator) -> list[Frame]:
    """Heads and shoulders, cut out at a guess of their size."""
    venue = SimulatedVenue(DEMO_SEED + 1)
    drawn = Picture(venue.frame(60), venue.heads_xy(60))
    heads = [(each.frame_bgr, xy) for each in pictures for xy in each.heads_xy]
    heads = [heads[k] for k in rng.permutation(len(heads))[:_MOST_BUSTS]] + [
        (drawn.frame_bgr, xy) for xy in drawn.heads_xy[::4]
    ]
    cut = []
    for frame_bgr, (x, y) in heads:
        width = int(rng.uniform(18, 40))
        centre = (float(x), float(y) + (0.5 - _HEAD_Y) * 1.5 * width)
        cut.append(resize(cv2.getRectSubPix(frame_bgr, (width, width * 3 // 2), centre), _BUST_WH))
    return cut


def collage(people: Sequence[Frame], side_px: int, rng: np.random.Generator) -> Frame:
    """Row behind row, growing towards the viewer."""
    margin = 96
    canvas = np.full((side_px + 2 * margin, side_px + 2 * margin, 3), rng.uniform(20, 140), np.float32)
    first_px = np.exp(rng.uniform(np.log(6), np.log(30)))
    growth, spacing, y = rng.uniform(1, 2), rng.uniform(0.55, 1.1), margin - first_px
    while y < margin + side_px:
        width = round(first_px * (1 + (growth - 1) * max(y - margin, 0) / side_px))
        size_wh = (width, width * 3 // 2)
        across, down = np.meshgrid(np.linspace(-1, 1, size_wh[0]), np.linspace(-1, 1, size_wh[1]))
        outline = np.minimum(
            np.hypot(across / 0.6, (down + 0.5) / 0.45), np.hypot(across, (down - 0.5) / 0.75)
        )
        opacity = ((1.1 - outline) * 4).clip(0, 1).astype(np.float32)[..., None]
        for x in np.arange(margin - width, margin + side_px, spacing * width):
            left, top = (np.array([x, y]) + rng.uniform(-0.25, 0.25, 2) * width).astype(int).clip(0)
            behind = canvas[top : top + size_wh[1], left : left + width]
            bust = resize(people[int(rng.integers(len(people)))], size_wh) * np.float32(rng.uniform(0.7, 1.6))
            behind += (bust[: len(behind)] - behind) * opacity[: len(behind)]
        y += spacing * width * 0.8
    return degrade(canvas[margin:-margin, margin:-margin].clip(0, 255).astype(np.uint8), rng)
