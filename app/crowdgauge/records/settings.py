"""Puts into words whatever, besides a zone's limits, changes what is counted or when an alarm is raised."""

import json
import zlib

from crowdgauge.counting.view import CameraView
from crowdgauge.readings import Place
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.model import Venue
from crowdgauge_engine.backends.interface import Backend
from crowdgauge_engine.frames import size_wh

VENUE, PLAN_OF, ACCURACY_OF = "Venue", "Plan of ", "Accuracy of "
MESSAGES_TO = "Messages to "


def described_view(view: CameraView) -> dict[str, str]:
    camera, name = view.settings, view.settings.name
    found = {f"Camera {name}": _described_camera(camera, view.found_scale)}
    found |= {f"Second opinion on {name}": str(view.opinion)} if view.opinion else {}
    if view.density and view.feed.newest:
        plan = {
            "size": size_wh(view.feed.newest.frame_bgr),
            "masks": [each.polygon for each in camera.masks],
            "lines": {each.name: each.points for each in camera.lines},
        }
        found[PLAN_OF + name] = json.dumps(
            plan | {"zones": {each.name: camera.around_heads(each) for each in camera.zones}}
        )
        found[ACCURACY_OF + name] = f"{view.accuracy} people" if view.accuracy else "unverified"
    return found


def described(venue: Venue, backend: Backend) -> dict[str, str]:
    alarms, hours = venue.alarms, [f"{day} {periods}" for day, periods in venue.hours if periods]
    return {
        **({VENUE: venue.name} if venue.name else {}),
        "Alarms": f"from {alarms.from_level}, after {alarms.dwell_s:g} s; cleared after {alarms.clear_s:g} s",
        "Opening hours": "; ".join(hours) or "always open",
        "Back end": backend.description + (f" ({backend.note})" if backend.degraded else ""),
        **{
            f"Group {group.name}": " + ".join(str(Place(*each)) for each in group.zones)
            for group in venue.groups
        },
        **{
            f"Doors of {each.name}": (
                f"{' + '.join(str(Place(*door)) for door in each.lines)}; reset {each.reset}"
            )
            for each in venue.occupancies
        },
    }


def _described_camera(camera: CameraSettings, found_scale: float | None) -> str:
    """The checksum shows that an outline was moved, which no words would."""
    zones = [zone.name + (f" ({zone.area_m2:g} m²)" if zone.area_m2 else "") for zone in camera.zones]
    drawn = (
        camera.calibration,
        camera.masks,
        [(zone.polygon, zone.on_floor) for zone in camera.zones],
        *(each.points for each in camera.lines),
    )
    parts = [
        f"zones {', '.join(zones)}" if zones else "no zones",
        f"lines {', '.join(each.name for each in camera.lines)}" if camera.lines else "",
        f"{len(camera.masks)} masked" if camera.masks else "",
        f"scale {scale:g}" if (scale := camera.scale or found_scale) else "",
        "calibrated" if camera.calibration else "",
        f"drawing {zlib.crc32(repr(drawn).encode()):08x}" if any(drawn) else "",
    ]
    return "; ".join(filter(None, parts))
