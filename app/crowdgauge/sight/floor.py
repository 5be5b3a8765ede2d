"""What each tile looked like when nobody stood in it."""

import cv2
import numpy as np

from crowdgauge.sight.detail import Detail, Tiles, around, most_around, spread

_SAME_PATTERN = 0.5
_PLAIN = 4.0
_SAME_COLOUR = 0.1
"""Of the brightness."""


class Floor:
    def __init__(self, detail: Detail) -> None:
        self.known = np.zeros(detail.medium.shape, bool)
        self._pattern, self._medium = np.zeros_like(detail.pattern), np.zeros_like(detail.medium)
        self._colour_bgr = np.zeros_like(detail.colour_bgr)

    def learn(self, detail: Detail, bare: Tiles) -> None:
        cv2.copyTo(detail.pattern, spread(bare), self._pattern)
        self._medium[bare], self._colour_bgr[bare] = detail.medium[bare], detail.colour_bgr[bare]
        self.known |= bare

    def shows_itself(self, detail: Detail) -> Tiles:
        """Where its pattern is seen again, or its plain colour."""
        patterned = (detail.likeness(self._pattern) > _SAME_PATTERN) & (detail.medium > 0.4 * self._medium)
        plain = (self._medium < _PLAIN) & _alike(detail, self._colour_bgr, self._medium)
        return np.asarray(self.known & (patterned | plain))

    def shows(self, detail: Detail) -> Tiles:
        """Also next to that, where it looks the same."""
        seen = self.shows_itself(detail)
        weight = around(seen) + 1e-6
        colour_bgr = around(detail.colour_bgr * seen[..., None]) / weight[..., None]
        return np.asarray(
            seen | (most_around(seen) > 0) & _alike(detail, colour_bgr, around(detail.medium * seen) / weight)
        )


def _alike(detail: Detail, colour_bgr: Tiles, medium: Tiles) -> Tiles:
    blue, green, red = np.abs(detail.colour_bgr - colour_bgr).transpose(2, 0, 1)
    off = np.maximum(np.maximum(blue, green), red)
    return np.asarray(
        (off < _SAME_COLOUR * detail.brightness + 2) & (np.abs(detail.medium - medium) < 0.5 * medium + 1)
    )
