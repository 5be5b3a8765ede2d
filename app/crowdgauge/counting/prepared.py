"""A frame that is ready for the network, which is spared the edges that masks cover."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from crowdgauge.sight.dead_pictures import Thumbnail
from crowdgauge_engine.backends.interface import Cells
from crowdgauge_engine.card import SIZE_MULTIPLE, STRIDE
from crowdgauge_engine.frames import Frame

Part = tuple[slice, slice]
"""Rows and columns of cells."""
EVERYTHING: Part = np.s_[:, :]
_MARGIN_CELLS = 8
"""The network knows a head by the body below it, and by its neighbours."""
_BLOCK_CELLS = SIZE_MULTIPLE // STRIDE


def grid_of(working_bgr: Frame) -> tuple[int, int]:
    return working_bgr.shape[0] // STRIDE, working_bgr.shape[1] // STRIDE


def worth_counting(unmasked: NDArray[np.float32]) -> Part:
    left, top, width, height = cv2.boundingRect((unmasked > 0).view(np.uint8))

    def span(start: int, length: int) -> slice:
        first, end = max(start - _MARGIN_CELLS, 0), start + length + _MARGIN_CELLS
        return slice(first - first % _BLOCK_CELLS, end + -end % _BLOCK_CELLS)

    return span(top, height), span(left, width)


@dataclass(frozen=True, eq=False)
class Prepared:
    thumbnail: Thumbnail
    working_bgr: Frame
    part: Part = EVERYTHING

    @property
    def for_network(self) -> Frame:
        pixels = (slice(STRIDE * (each.start or 0), each.stop and STRIDE * each.stop) for each in self.part)
        return np.ascontiguousarray(self.working_bgr[tuple(pixels)])

    def whole(self, cells: Cells) -> Cells:
        """The map of that part, within one of the whole frame."""
        whole = np.zeros(grid_of(self.working_bgr), np.float32)
        whole[self.part] = cells
        return whole
