"""Tiles in which nobody could be made out."""

from enum import IntEnum

import cv2
import numpy as np

from crowdgauge.sight.detail import Detail, Tiles, around, most_around

FAINT = 2.2
"""Grey levels of contrast. Below it the network begins to miss people."""
SOMEBODY = 0.15
"""People in a tile."""
_MOSTLY_SOFT = 0.55


class Flaw(IntEnum):
    NONE = 0
    DARK = 1
    NOISY = 2
    DAZZLED = 3
    BLURRED = 4
    COVERED = 5
    HAZY = 6


def first_of(signs: dict[Flaw, Tiles]) -> Tiles:
    found = np.zeros(next(iter(signs.values())).shape, np.uint8)
    for flaw, marks in reversed(signs.items()):
        found[marks] = int(flaw)
    return found


def flaws(detail: Detail, before: Detail, scenery: Tiles, soft_share: Tiles) -> Tiles:
    """`scenery` is the contrast that each tile is known to have had."""
    medium, grain = detail.medium, detail.grain
    featureless = medium < FAINT
    # A plain floor is evenly lit. Something close to the lens has folds and shadows, and no edge in focus.
    shading = np.abs(detail.brightness - cv2.GaussianBlur(detail.brightness, (3, 3), 0))
    inland = most_around(medium) < FAINT
    shaded = around(shading * inland, 5) > 1.6 * around(inland, 5) + 0.01
    # Gravel is as grainy as noise, but stays where it is.
    noisy = (around(grain) > 1.15) & (detail.fine > 7)
    if before is not detail and noisy.any():
        noisy &= around(detail.likeness(before.pattern)) < 0.75
    found = {
        Flaw.DARK: (detail.brightness < 42) & (around(medium) < FAINT * np.maximum(grain / 0.8, 1)),
        Flaw.DAZZLED: (detail.brightness > 238) & (medium < 3 * FAINT),
        Flaw.NOISY: noisy,
        Flaw.BLURRED: ((around(grain) < 0.43) & (around(medium) > 1.2)) | (soft_share > _MOSTLY_SOFT),
        Flaw.COVERED: featureless & shaded,
        Flaw.HAZY: featureless & (medium < scenery / 4),
    }
    return first_of(found)
