"""The drill's venue. Only its frames reach the counter; the true positions stay behind."""

from crowdgauge.capture.source import simulated_source
from crowdgauge.clock import steady_s
from crowdgauge.measuring.geometry import Polygon
from crowdgauge.venue.calibration import Calibration
from crowdgauge.venue.camera import CameraSettings, Zone
from crowdgauge.venue.model import Group, Venue
from crowdgauge_training.simulation.crowd import BARRIER_Y_M
from crowdgauge_training.simulation.drill import DRILL
from crowdgauge_training.simulation.pinhole import PinholeCamera

# Metres to either side, and from and to how far behind the barrier.
_ZONES: dict[str, dict[str, tuple[float, float, float]]] = {
    "Main stage": {"Barrier": (5, 0.1, 4.2), "Arena": (6.5, 6.5, 12)},
    "North gate": {"Queue": (4.5, 0.3, 8)},
    "Courtyard": {"Bar": (6, 0.3, 8)},
}


def floor_outline(lens: PinholeCamera, half_width_m: float, near_m: float, far_m: float) -> Polygon:
    corners = [(-1, near_m), (1, near_m), (1, far_m), (-1, far_m)]
    corners_xy = (
        lens.project([(side * half_width_m, BARRIER_Y_M + y, 0) for side, y in corners]) / lens.frame_wh
    )
    return tuple((x, y) for x, y in corners_xy.round(4).tolist())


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
                    Zone(name=zone, polygon=floor_outline(lens, *where), on_floor=True)
                    for zone, where in zones.items()
                ),
            )
        )
    outside = Group(name="Outside", zones=(("North gate", "Queue"), ("Courtyard", "Bar")), capacity=400)
    return Venue(version=1, camera=tuple(cameras), group=(outside,))
