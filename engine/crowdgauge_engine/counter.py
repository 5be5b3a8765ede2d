"""The one path from a decoded frame to a count."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Self

import numpy as np

from crowdgauge_engine import MAX_FRAME_PIXELS
from crowdgauge_engine.backends import BackendName, open_backend
from crowdgauge_engine.backends.interface import Backend, BackendFailed, Building, Cells, NotOurNetwork
from crowdgauge_engine.bundle import DEFAULT_MODEL, Bundle, load_bundle
from crowdgauge_engine.card import MAX_SCALE, MIN_SCALE, Card
from crowdgauge_engine.colour_cast import without_cast
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import TOO_LARGE, Frame, resize, size_wh

_SHORTEST_SIDE_PX, _MOST_ELONGATED = 32, 50
_ROUNDING = 1e-4
"""A runtime's fast softplus can come out a few millionths below zero."""


def require_scale(scale: float | None) -> None:
    if scale is not None and not MIN_SCALE <= scale <= MAX_SCALE:
        raise UserError(f"The scale must lie between {MIN_SCALE:g} and {MAX_SCALE:g}.")


class CountError(UserError):
    """This frame has no count."""


@dataclass(frozen=True, eq=False)
class DensityMap:
    cells: Cells
    """Persons per cell, finite and never negative, on a grid that covers exactly the frame."""

    @property
    def count(self) -> float:
        return float(self.cells.sum(dtype=np.float64))


@dataclass(frozen=True)
class Counter:
    card: Card
    backend: Backend
    scale: float | None = None
    digest: str = ""
    model: str = DEFAULT_MODEL
    """Its name or path, as it was given."""
    opened_with: tuple[BackendName, Building | None] = (BackendName.OPENVINO, None)

    @classmethod
    def open(
        cls,
        model: str | Path = DEFAULT_MODEL,
        backend: BackendName = BackendName.AUTO,
        scale: float | None = None,
        building: Building | None = None,
    ) -> Self:
        require_scale(scale)
        with ThreadPoolExecutor(1) as meanwhile:
            meanwhile.submit(import_module, "crowdgauge_engine.backends.openvino_cpu")
            bundle = load_bundle(model)
        try:
            return cls(
                bundle.card,
                open_backend(bundle, backend, building),
                scale,
                bundle.digest(),
                str(model),
                (backend, building),
            )
        except NotOurNetwork:
            raise UserError(f"Model {model} does not hold a Crowdgauge network.") from None

    @classmethod
    def on_cpu(cls, bundle: Bundle) -> Self:
        try:
            return cls(bundle.card, open_backend(bundle, BackendName.OPENVINO), digest=bundle.digest())
        except NotOurNetwork:
            raise UserError(f"Model {bundle.card.name} does not hold a Crowdgauge network.") from None

    def with_model(self, model: str | Path) -> Self:
        """Another counter, on the same kind of back end and at that model's own scale."""
        return self.open(model, self.opened_with[0], None, self.opened_with[1])

    def fingerprint(self, scale: float | None = None) -> str:
        """The same exactly while a measured error still applies."""
        return f"{self.digest[:12]}×{scale or self.scale or self.card.working_sizes.scale:g}"

    def density(self, frame_bgr: Frame, scale: float | None = None) -> DensityMap:
        (cells,) = self.infer([self.at_working_size(frame_bgr, scale)])
        return self.checked(cells)

    def close(self) -> None:
        self.backend.close()

    # The three steps of `density`, for callers that count several frames at once.

    def at_working_size(self, frame_bgr: Frame, scale: float | None = None) -> Frame:
        """`scale` is a camera's own; it wins over the counter's, which wins over the card's."""
        width, height = size_wh(frame_bgr)
        if width * height > MAX_FRAME_PIXELS:
            raise CountError(f"The frame is {TOO_LARGE}.")
        if min(width, height) < max(_SHORTEST_SIDE_PX, max(width, height) / _MOST_ELONGATED):
            raise CountError(
                f"At {width}×{height} the frame is too small or too narrow to show people: the limits are "
                f"{_SHORTEST_SIDE_PX} pixels a side, and one side {_MOST_ELONGATED} times the other."
            )
        return resize(frame_bgr, self.card.working_sizes.fit((width, height), scale or self.scale))

    def infer(self, working_frames_bgr: Sequence[Frame]) -> list[Cells]:
        if not self.card.learned_coloured_light:
            working_frames_bgr = list(map(without_cast, working_frames_bgr))
        try:
            return self.backend.infer(working_frames_bgr)
        except BackendFailed as error:
            raise CountError(str(error)) from None

    def checked(self, cells: Cells) -> DensityMap:
        if not (cells.min() >= -_ROUNDING and cells.max() < np.inf):
            raise CountError(f"Model {self.card.name} gave values that are not a density.")
        return DensityMap(np.maximum(cells, 0))
