"""The demo's camera and zones. Only its frames reach the counter; the true positions stay behind."""

from crowdgauge.capture.source import SIMULATED_VENUE
from crowdgauge.venue.model import CameraSettings, Zone
from crowdgauge_training.simulation.crowd import BARRIER_Y_M
from crowdgauge_training.simulation.pinhole import PinholeCamera

_HEAD_HEIGHT_M = 1.58


def _zone(name: str, half_width_m: float, near_m: float, far_m: float) -> Zone:
    camera = PinholeCamera()
    corners = [(-1, near_m), (1, near_m), (1, far_m), (-1, far_m)]
    corners_xy = camera.project(
        [(side * half_width_m, BARRIER_Y_M + y, _HEAD_HEIGHT_M) for side, y in corners]
    )
    polygon = (corners_xy / camera.frame_wh).tolist()
    return Zone(name=name, polygon=polygon, area_m2=2 * half_width_m * (far_m - near_m))


def demo_camera() -> CameraSettings:
    zones = (_zone("Barrier", 2.5, 0.1, 2.1), _zone("Arena", 5.5, 2.1, 8.1))
    return CameraSettings(name="Simulated venue", source=SIMULATED_VENUE, zone=zones)
