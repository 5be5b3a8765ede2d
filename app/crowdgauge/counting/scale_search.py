"""Counts each patch of a picture from as many of its pixels as it takes. A far crowd shows only enlarged."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from crowdgauge.sight.detail import people_on
from crowdgauge.sight.recount import Network
from crowdgauge_engine.backends.interface import Cells
from crowdgauge_engine.card import STRIDE, rounded_side
from crowdgauge_engine.frames import Frame, resize, size_wh

_SCALES = (1.5, 2.0, 3.0)
_PATCHES = 4
"""Along each side."""
_MARGIN_CELLS = 2
_MORE, _FEWEST_MORE = 1.12, 15
"""A few far walkers are not worth the work."""
_NEARLY_ALL = 0.93
_TRIAL_EVERY_S = 4.0
_AGREEING_UP, _AGREEING_DOWN = 2, 4


@dataclass(eq=False)
class _Patch:
    row: int
    column: int
    scale: float = 1.0
    """On top of the scale of the whole picture."""
    tried_s: float = -np.inf
    votes: int = 0
    """For a larger scale, or below zero for a smaller."""

    def cells(self, grid: tuple[int, ...]) -> tuple[slice, ...]:
        places = zip((self.row, self.column), grid, strict=True)
        return tuple(
            slice(index * side // _PATCHES, (index + 1) * side // _PATCHES) for index, side in places
        )

    def counted(self, frame_bgr: Frame, grid: tuple[int, ...], scale: float, network: Network) -> Cells:
        """With a margin, so that no head is cut. All have one size, so that a GPU needs few engines."""
        own, window = self.cells(grid), []
        for cells, side in zip(own, grid, strict=True):
            length = min(side // _PATCHES + 1 + 2 * _MARGIN_CELLS, side)
            start = min(max(cells.start - _MARGIN_CELLS, 0), side - length)
            window.append(range(start, start + length))
        pixels = tuple(
            slice(round(cells.start * px / side), round(cells.stop * px / side))
            for cells, px, side in zip(window, frame_bgr.shape, grid, strict=False)
        )
        height, width = (rounded_side(len(cells) * STRIDE * scale) for cells in window)
        fine = network(np.ascontiguousarray(resize(frame_bgr[pixels], (width, height))))
        coarse = people_on(fine, tuple(map(len, window)))
        inner = tuple(
            slice(one.start - other.start, one.stop - other.start)
            for one, other in zip(own, window, strict=True)
        )
        return np.asarray(coarse[inner], np.float32)


class ScaleSearch:
    """Now and then it tries a patch at every scale. It steps up in seconds, and down in minutes."""

    def __init__(self) -> None:
        self._patches = [_Patch(*place) for place in product(range(_PATCHES), repeat=2)]
        self._tried_s = -np.inf

    @property
    def largest(self) -> float:
        return max(patch.scale for patch in self._patches)

    def refined(
        self, frame_bgr: Frame, cells: Cells, unmasked: Cells, network: Network, now_s: float
    ) -> Cells:
        """`cells` are of the whole frame. Beyond the frame's own pixels there is nothing more to see."""
        native = size_wh(frame_bgr)[0] / (cells.shape[1] * STRIDE)
        scales, refined = [each for each in _SCALES if each <= 1.05 * native], cells.copy()
        watched = (
            [patch for patch in self._patches if unmasked[patch.cells(cells.shape)].any()] if scales else []
        )
        on_trial = self._due(watched, cells * unmasked, now_s)
        for patch in watched:
            own = patch.cells(cells.shape)
            wanted = scales if patch is on_trial else [each for each in scales if each == patch.scale]
            maps = {1.0: cells[own]} | {
                each: patch.counted(frame_bgr, cells.shape, each, network) for each in wanted
            }
            if patch is on_trial:
                _reconsider(
                    patch, {scale: float((each * unmasked[own]).sum()) for scale, each in maps.items()}
                )
                patch.tried_s = self._tried_s = now_s
            refined[own] = maps.get(patch.scale, cells[own])
        return refined

    def applied(self, frame_bgr: Frame, cells: Cells, network: Network) -> Cells:
        """As the patches stand, without a trial."""
        refined = cells.copy()
        for patch in (each for each in self._patches if each.scale > 1):
            refined[patch.cells(cells.shape)] = patch.counted(frame_bgr, cells.shape, patch.scale, network)
        return refined

    def _due(self, patches: list[_Patch], people: Cells, now_s: float) -> _Patch | None:
        """The densest go first and come round most often, since it is small heads that are missed."""

        def urgency(patch: _Patch) -> tuple[bool, float]:
            densest = float(people[patch.cells(people.shape)].max())
            return patch.votes > 0, min(now_s - patch.tried_s, 1e6) * (0.1 + min(densest, 1))

        patch = max(patches, key=urgency, default=None)
        pressing = patch and (patch.votes > 0 or patch.tried_s == -np.inf)
        return patch if pressing or now_s - self._tried_s >= _TRIAL_EVERY_S else None


def _reconsider(patch: _Patch, counts: dict[float, float]) -> None:
    most, now = max(counts.values()), counts.get(patch.scale, counts[1])
    enough = min(
        scale for scale, count in counts.items() if count >= min(_NEARLY_ALL * most, most - _FEWEST_MORE / 2)
    )
    worthwhile = most > max((_MORE if patch.scale == 1 else 1 / _NEARLY_ALL) * now, now + _FEWEST_MORE)
    if enough > patch.scale and worthwhile:
        patch.votes = _AGREEING_UP if patch.tried_s == -np.inf else max(patch.votes, 0) + 1
    else:
        patch.votes = min(patch.votes, 0) - 1 if enough < patch.scale else 0
    if patch.votes in (_AGREEING_UP, -_AGREEING_DOWN):
        patch.scale, patch.votes = enough, 0
