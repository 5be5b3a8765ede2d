"""One camera's lines and the movement in its zones, from each counted frame to the next."""

import math
from collections.abc import Callable

from crowdgauge.measuring.crossings import Crossings
from crowdgauge.measuring.flow import Flow
from crowdgauge.measuring.geometry import Polygon
from crowdgauge.measuring.velocities import Velocities
from crowdgauge.readings import FLOW, RATE, RATE_IN, SPEED, TOTAL_IN, WAIT, Figures, Status, Unknown
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.shapes import Zone
from crowdgauge_engine.backends.interface import Cells
from crowdgauge_engine.frames import Frame

EVERY_S = 0.285
"""More pairs of pictures measure no better."""
_SHORTEST_S, _USUALLY_AT_MOST_S, _LONGEST_S = 0.23, 0.65, 1.5
_SLOWEST_QUEUE = 0.5
_STARTING = Unknown(Status.CONNECTING, "Waiting for a second picture.")
_FEW_FRAMES = Unknown(
    Status.FEW_FRAMES, "Movement needs two counts a second: raise the frame rate, or watch fewer cameras."
)
_NOT_SERVED = Unknown(Status.NOBODY, "Nobody passes the head of the queue.")


class Motion:
    def __init__(self) -> None:
        self._flow, self._paired_s, self._usual_s = Flow(), -math.inf, 0.0
        self._lines: dict[Polygon, Crossings] = {}
        self._velocities: Velocities | None = None
        self.figures: dict[str, Figures] = {}
        """By the name of each zone and line. Replaced, never changed."""
        self.walked_along: tuple[str, ...] = ()

    def follow(
        self,
        settings: CameraSettings,
        working_bgr: Frame,
        in_view: Cells,
        now_s: float,
        is_hidden: Callable[[Zone], object],
    ) -> None:
        if now_s - self._paired_s < _SHORTEST_S:
            return
        step, self._paired_s = self._flow.step(working_bgr, in_view, now_s), now_s
        if step:
            seconds = min(step.seconds, _LONGEST_S)
            self._usual_s = self._usual_s + (seconds - self._usual_s) / 4 if self._usual_s else seconds
        if step is None or step.seconds > _LONGEST_S or self._usual_s > _USUALLY_AT_MOST_S:
            why, self._velocities = _FEW_FRAMES if step else _STARTING, None
            self.figures = {each.name: {SPEED: why} for each in settings.zones}
            self.figures |= {
                each.name: dict.fromkeys((TOTAL_IN, RATE, RATE_IN, FLOW), why) for each in settings.lines
            }
            return
        self._lines = {
            each.points: self._lines.get(each.points) or Crossings(each.points) for each in settings.lines
        }
        for line in {each.points: each for each in settings.lines if not is_hidden(each.strip)}:
            self._lines[line].follow(step)
        figures = {
            each.name: self._lines[each.points].figures(settings.length_m(each)) for each in settings.lines
        }
        if settings.zones:
            velocities = self._velocities = self._velocities or Velocities(step.grid)
            velocities.follow(step, settings.calibration.floor if settings.calibration else None)
            for zone in settings.zones:
                shares = settings.shares(zone, step.grid)
                figures[zone.name] = velocities.figures(
                    shares, settings.calibration is not None, zone.one_way
                )
                if head := next((each for each in settings.lines if each.name == zone.queue_for), None):
                    rate = is_hidden(head.strip) or figures[head.name][RATE_IN]
                    figures[zone.name] = {
                        **figures[zone.name],
                        WAIT: _wait(float((in_view * shares).sum()), rate),
                    }
        self.figures = figures
        self.walked_along = tuple(
            each.name for each in settings.lines if self._lines[each.points].is_walked_along
        )


def _wait(people: float, rate: object) -> float | Unknown:
    if isinstance(rate, Unknown):
        return rate
    return people / rate if isinstance(rate, float) and rate >= _SLOWEST_QUEUE else _NOT_SERVED
