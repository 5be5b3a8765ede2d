"""A camera's zones, masks and calibration while they are edited: always valid, and with undo."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal

from crowdgauge.measuring.geometry import Polygon
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.shapes import Line, Mask, Zone

ShapeKind = Literal["zones", "masks", "lines", "calibration"]


@dataclass(frozen=True)
class Shape:
    kind: ShapeKind
    index: int = 0


@dataclass(frozen=True)
class _State:
    camera: CameraSettings
    first_names: tuple[str | None, ...]
    """What each zone, and then each line, was called when the editing began."""


class Drawing:
    def __init__(
        self, camera: CameraSettings, vet: Callable[[CameraSettings, dict[str, str]], object]
    ) -> None:
        """`vet` raises if the rest of the venue would not agree with a camera and its renamed zones."""
        self._vet = vet
        self._states, self._at = [_State(camera, tuple(camera.drawn_names))], 0

    @property
    def camera(self) -> CameraSettings:
        return self._states[self._at].camera

    @property
    def renamed(self) -> dict[str, str]:
        return _renamed(self._states[self._at])

    def can_step(self, steps: int) -> bool:
        return 0 <= self._at + steps < len(self._states)

    def step(self, steps: int) -> None:
        """Back to undo, forward to redo."""
        self._at += steps * self.can_step(steps)

    def outlines(self) -> dict[Shape, Polygon]:
        camera = self.camera
        return {
            **{Shape("zones", index): zone.polygon for index, zone in enumerate(camera.zones)},
            **{Shape("masks", index): mask.polygon for index, mask in enumerate(camera.masks)},
            **{Shape("lines", index): line.points for index, line in enumerate(camera.lines)},
            **({Shape("calibration"): camera.calibration.corners} if camera.calibration else {}),
        }

    def add_zone(self, polygon: Polygon) -> Shape:
        zones, names = self.camera.zones, self._states[self._at].first_names
        zone = Zone.checked(
            name=self._unused("Zone"), polygon=polygon, on_floor=self.camera.calibration is not None
        )
        self._go_to((*names[: len(zones)], None, *names[len(zones) :]), zones=(*zones, zone))
        return Shape("zones", len(zones))

    def add_line(self, points: Polygon) -> Shape:
        line = Line.checked(name=self._unused("Line"), points=points)
        self._go_to((*self._states[self._at].first_names, None), lines=(*self.camera.lines, line))
        return Shape("lines", len(self.camera.lines) - 1)

    def _unused(self, word: str) -> str:
        taken = {name.casefold() for name in self.camera.drawn_names}
        return next(name for number in count(1) if (name := f"{word} {number}").casefold() not in taken)

    def add_mask(self, polygon: Polygon) -> Shape:
        self.change_camera(masks=(*self.camera.masks, Mask.checked(polygon=polygon)))
        return Shape("masks", len(self.camera.masks) - 1)

    def reshape(self, shape: Shape, polygon: Polygon) -> None:
        self.change(
            shape, **{{"calibration": "corners", "lines": "points"}.get(shape.kind, "polygon"): polygon}
        )

    def change(self, shape: Shape, **changes: Any) -> None:
        part = getattr(self.camera, shape.kind)
        if shape.kind == "calibration":
            self.change_camera(calibration=part.changed(**changes))
        else:
            parts = (each.changed(**changes) if k == shape.index else each for k, each in enumerate(part))
            old, zones = part[shape.index], self.camera.zones
            if shape.kind == "lines" and "name" in changes:  # Its queue follows it.
                zones = tuple(
                    each.changed(queue_for=changes["name"]) if each.queue_for == old.name else each
                    for each in zones
                )
            self.change_camera(**{"zones": zones} | {shape.kind: tuple(parts)})

    def remove(self, shape: Shape) -> None:
        def without(items: tuple[Any, ...], index: int = shape.index) -> tuple[Any, ...]:
            return items[:index] + items[index + 1 :]

        if shape.kind in ("zones", "lines"):
            names = without(
                self._states[self._at].first_names,
                shape.index + len(self.camera.zones) * (shape.kind == "lines"),
            )
            self._go_to(names, **{shape.kind: without(getattr(self.camera, shape.kind))})
        else:
            self.change_camera(**{shape.kind: without(self.camera.masks) if shape.kind == "masks" else None})

    def change_camera(self, **changes: Any) -> None:
        self._go_to(self._states[self._at].first_names, **changes)

    def _go_to(self, first_names: tuple[str | None, ...], **changes: Any) -> None:
        state = _State(self.camera.changed(**changes), first_names)
        if state != self._states[self._at]:
            self._vet(state.camera, _renamed(state))
            self._states[self._at + 1 :] = [state]
            self._at += 1


def _renamed(state: _State) -> dict[str, str]:
    return {
        first: name for first, name in zip(state.first_names, state.camera.drawn_names, strict=True) if first
    }
