"""Puts into words whatever, besides a zone's limits, changes what is counted or when an alarm is raised."""

import zlib

from crowdgauge.readings import Place
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.model import Venue
from crowdgauge_engine.backends.interface import Backend


def described(venue: Venue, backend: Backend) -> dict[str, str]:
    alarms, hours = venue.alarms, [f"{day} {periods}" for day, periods in venue.hours if periods]
    return {
        "Alarms": f"from {alarms.from_level}, after {alarms.dwell_s:g} s; cleared after {alarms.clear_s:g} s",
        "Opening hours": "; ".join(hours) or "always open",
        "Back end": backend.description + (f" ({backend.note})" if backend.degraded else ""),
        **{
            f"Group {group.name}": " + ".join(str(Place(*each)) for each in group.zones)
            for group in venue.groups
        },
    }


def described_camera(camera: CameraSettings, found_scale: float | None) -> str:
    """The checksum shows that an outline was moved, which no words would."""
    zones = [zone.name + (f" ({zone.area_m2:g} m²)" if zone.area_m2 else "") for zone in camera.zones]
    drawn = (camera.calibration, camera.masks, [(zone.polygon, zone.on_floor) for zone in camera.zones])
    parts = [
        f"zones {', '.join(zones)}" if zones else "no zones",
        f"{len(camera.masks)} masked" if camera.masks else "",
        f"scale {scale:g}" if (scale := camera.scale or found_scale) else "",
        "calibrated" if camera.calibration else "",
        f"drawing {zlib.crc32(repr(drawn).encode()):08x}" if any(drawn) else "",
    ]
    return "; ".join(filter(None, parts))
