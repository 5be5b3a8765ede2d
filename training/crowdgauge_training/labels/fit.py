"""Whether labels belong to the pictures beside them."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from crowdgauge_engine.counter import DensityMap
from crowdgauge_engine.errors import UserError
from crowdgauge_training.labels.image import LabelledImage, inside

_MOST_OUTSIDE = 0.1
_FEWEST_POINTS = 30
_ENLARGEMENTS = (1.2, 1.25, 4 / 3, 1.5, 2.0, 2.25, 3.0, 4.0)
_USUAL_SIZES = ((1, 1), (100, 100), (352, 288), (640, 480), (704, 576), (720, 576), (720, 480), (1280, 720))
"""Of which labels may be: shares, percentages, and the sub-streams that are not of the main stream's shape.
"""
_LISTED = 5


@dataclass
class FitCheck:
    """A points.csv does not say for which resolution it was made, so the points and the model must tell."""

    points: int = 0
    outside: list[str] = field(default_factory=list)
    _on_heads: dict[float | tuple[int, int], float] = field(
        default_factory=lambda: dict.fromkeys((1.0, *_ENLARGEMENTS, *_USUAL_SIZES), 0.0)
    )
    _first: str = ""

    def add(self, image: LabelledImage, frame_wh: tuple[int, int], density: DensityMap) -> None:
        require_same_size(image, frame_wh)
        self.points, self._first = self.points + len(image.heads_xy), self._first or image.where()
        for index in np.flatnonzero(~inside(image.heads_xy, frame_wh)).tolist():
            x, y = image.heads_xy[index]
            self.outside.append(
                f"{image.where(index)}: ({x:g}, {y:g}) is outside {image.path.name}, which is "
                f"{frame_wh[0]}×{frame_wh[1]}"
            )
        cells = cv2.blur(density.cells, (3, 3))
        for factor in list(self._on_heads):
            shares_xy = image.heads_xy / (
                factor if isinstance(factor, tuple) else np.divide(frame_wh, factor)
            )
            if factor != 1 and (shares_xy > 1.02).any():
                del self._on_heads[factor]
            else:
                columns, rows = (shares_xy.clip(0, 0.9999) * cells.shape[::-1]).astype(int).T
                self._on_heads[factor] += float(cells[rows, columns].sum())

    def notes(self, trust_the_model: bool) -> list[str]:
        """Raises if the labels as a whole do not fit."""
        advice = "The labels seem to be made for another resolution, or for pictures turned another way."
        if self.points >= _FEWEST_POINTS:
            if len(self.outside) > _MOST_OUTSIDE * self.points:
                raise UserError(
                    f"{self.outside[0]}, as are {len(self.outside) - 1} more of {self.points} points. "
                    f"{advice}"
                )
            factor = max(self._on_heads, key=self._on_heads.__getitem__)
            if trust_the_model and self._on_heads[factor] > max(2 * self._on_heads[1.0], 0.01 * self.points):
                how = (
                    "taken as of {}×{}".format(*factor)
                    if isinstance(factor, tuple)
                    else f"multiplied by {factor:.3g}"
                )
                raise UserError(f"{self._first}: the points fall on heads only if {how}. {advice}")
        more = len(self.outside) - _LISTED
        return [f"{each}." for each in self.outside[:_LISTED]] + [
            f"{more} more points lie outside their image."
        ] * (more > 0)


def require_same_size(image: LabelledImage, frame_wh: tuple[int, int]) -> None:
    if image.labelled_wh and image.labelled_wh != frame_wh:
        sizes = ("{}×{}".format(*each) for each in (image.labelled_wh, frame_wh))
        raise UserError(
            "{}: the labels of {} were made for {}, but upright it is {}.".format(
                image.where(), image.path.name, *sizes
            )
        )
