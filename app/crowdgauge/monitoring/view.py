"""What may be said about a camera at one moment. Pure: the clock is passed in."""

from dataclasses import dataclass

from crowdgauge.capture.camera import Feed
from crowdgauge.monitoring.picture_health import Thumbnail
from crowdgauge.reading import MAX_AGE_S, WHOLE_FRAME, Reading, Status, Unknown
from crowdgauge.venue.geometry import Polygon, cell_shares
from crowdgauge.venue.levels import level_of
from crowdgauge.venue.model import CameraSettings, Zone
from crowdgauge_engine.counter import DensityMap


@dataclass(frozen=True)
class Counted:
    density: DensityMap
    total: float
    zone_counts: tuple[float | None, ...]
    """None for a zone that is dark."""

    @classmethod
    def of(cls, density: DensityMap, zones: tuple[Zone, ...], thumbnail: Thumbnail) -> "Counted":
        def count_in(polygon: Polygon) -> float | None:
            if thumbnail.is_dark_in(polygon):
                return None
            return float((density.cells * cell_shares(polygon, *density.cells.shape)).sum())

        return cls(density, density.count, tuple(count_in(zone.polygon) for zone in zones))


@dataclass(frozen=True)
class Measurement:
    """What came of one frame."""

    captured_s: float
    result: Counted | Unknown


@dataclass(frozen=True)
class CameraView:
    settings: CameraSettings
    feed: Feed
    unknown: Unknown | None
    density: DensityMap | None
    """None exactly when the count is unknown."""
    readings: tuple[Reading, ...]
    """The whole frame first, then the zones in their order."""


def view_of(
    settings: CameraSettings, feed: Feed, measurement: Measurement | None, model: str, now_s: float
) -> CameraView:
    age_s = None
    result: Counted | Unknown
    if feed.fault:
        result = feed.fault
    elif measurement is None:
        result = Unknown(Status.CONNECTING, "Waiting for the first count.")
    else:
        age_s = max(now_s - measurement.captured_s, 0)
        result = measurement.result
        if age_s > MAX_AGE_S:
            fresh = feed.newest is not None and now_s - feed.newest.captured_s < MAX_AGE_S / 2
            result = Unknown(
                Status.STALE, "Counting has fallen behind." if fresh else "No fresh picture has come."
            )
    why_not = Status.DARK if isinstance(result, Counted) else result.status

    def reading(zone: Zone | None, count: float | None) -> Reading:
        return Reading(
            camera=settings.name,
            zone=zone.name if zone else WHOLE_FRAME,
            status=why_not if count is None else Status.OK,
            model=model,
            origin=feed.origin,
            count=count,
            density=count / zone.area_m2 if zone and zone.area_m2 and count is not None else None,
            level=level_of(zone, count) if zone else None,
            age_s=age_s,
        )

    zones = (None, *settings.zones)
    if isinstance(result, Unknown):
        return CameraView(settings, feed, result, None, tuple(reading(zone, None) for zone in zones))
    readings = tuple(map(reading, zones, (result.total, *result.zone_counts)))
    return CameraView(settings, feed, None, result.density, readings)
