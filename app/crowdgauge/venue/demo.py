"""The drill's venue. Only its frames reach the counter; the true positions stay behind."""

from typing import Any

from crowdgauge.capture.source import simulated_source
from crowdgauge.clock import steady_s
from crowdgauge.measuring.geometry import Polygon
from crowdgauge.venue.calibration import Calibration
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.model import Venue
from crowdgauge.venue.shapes import Line, Zone
from crowdgauge.venue.totals import Group
from crowdgauge_training.simulation.crowd import BARRIER_Y_M
from crowdgauge_training.simulation.drill import DRILL
from crowdgauge_training.simulation.pinhole import PinholeCamera

# Metres to either side, and from and to how far behind the barrier.
_ZONES: dict[str, dict[str, tuple[float, float, float]]] = {
    "Main stage": {"Barrier": (5, 0.1, 4.2), "Arena": (6.5, 6.5, 12)},
    "North gate": {"Queue": (4.5, 0.3, 8)},
    "Courtyard": {"Bar": (6, 0.3, 8), "Passage": (2, 0.2, 3)},
}
_WALKWAYS: dict[str, dict[str, Any]] = {"Passage": {"limits": "walkway", "peak_limits": "standing"}}
_DOOR_Y_M = 13


def floor_outline(lens: PinholeCamera, half_width_m: float, near_m: float, far_m: float) -> Polygon:
    corners = [(-1, near_m), (1, near_m), (1, far_m), (-1, far_m)]
    corners_xy = (
        lens.project([(side * half_width_m, BARRIER_Y_M + y, 0) for side, y in corners]) / lens.frame_wh
    )
    return tuple((x, y) for x, y in corners_xy.round(4).tolist())


def _door(lens: PinholeCamera) -> Line:
    ((_, y),) = (lens.project([(0, BARRIER_Y_M + _DOOR_Y_M, 1.6)]) / lens.frame_wh).round(4).tolist()
    return Line(name="Doors", points=((0.02, y), (0.98, y)))


def drill_venue() -> Venue:
    start_s, cameras = steady_s(), []
    for name, zones in _ZONES.items():
        lens = DRILL[name].lens
        cameras.append(
            CameraSettings(
                name=name,
                source=simulated_source(name, start_s),
                calibration=Calibration(
                    corners=floor_outline(lens, 4, 2.4, 10.4),
                    width_m=8,
                    length_m=8,
                    camera_height_m=lens.height_m,
                ),
                zone=tuple(
                    Zone(
                        name=zone,
                        polygon=floor_outline(lens, *where),
                        on_floor=True,
                        **_WALKWAYS.get(zone, {}),
                    )
                    for zone, where in zones.items()
                ),
                line=(_door(lens),) if name == "Main stage" else (),
            )
        )
    outside = Group(name="Outside", zones=(("North gate", "Queue"), ("Courtyard", "Bar")), capacity=400)
    return Venue(version=1, camera=tuple(cameras), group=(outside,))
