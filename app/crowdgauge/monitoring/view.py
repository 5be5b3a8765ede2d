"""What may be said about a camera at one moment. Pure: the clock is passed in."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from crowdgauge.capture.camera import Feed
from crowdgauge.reading import GROUP_TOTAL, MAX_AGE_S, WHOLE_FRAME, Figures, Origin, Reading, Status, Unknown
from crowdgauge.sight.dead_pictures import Thumbnail
from crowdgauge.sight.verdict import Sight
from crowdgauge.venue.accuracy import Accuracy
from crowdgauge.venue.camera import CameraSettings, Zone
from crowdgauge.venue.model import Group, Venue
from crowdgauge_engine.counter import DensityMap
from crowdgauge_training.evaluation import FEWEST_TO_VERIFY

MOVED = Unknown(
    Status.MOVED, "The camera has moved since its zones were drawn: turn it back, or draw them again."
)
_DARK = Unknown(Status.DARK, "It is too dark to count.")
_TOO_SMALL = Unknown(Status.ERROR, "At this scale, nothing is left of the zone to measure.")


@dataclass(frozen=True)
class Gauged:
    settings: CameraSettings
    density: DensityMap
    """Without what the masks cover."""
    figures: tuple[Figures | Unknown, ...]
    """The whole frame first, then the zones in their order."""


@dataclass(eq=False)
class Counted:
    """What the network made of a frame. Zones are applied afterwards, so that an edit shows at once."""

    density: DensityMap
    thumbnail: Thumbnail
    sight: Sight
    moved: bool = False
    _gauged: Gauged | None = field(default=None, init=False)

    def gauged(self, settings: CameraSettings) -> Gauged:
        gauged = self._gauged
        if gauged is None or gauged.settings is not settings:
            cells = self.density.cells
            masked = DensityMap(cells * settings.unmasked(cells.shape)) if settings.masks else self.density
            figures = tuple(self._figures(settings, zone) for zone in (None, *settings.zones))
            gauged = self._gauged = Gauged(settings, masked, figures)
        return gauged

    def _figures(self, settings: CameraSettings, zone: Zone | None) -> Figures | Unknown:
        if zone and self.thumbnail.is_dark_in(settings.shares(zone, self.thumbnail.coarse.shape)):
            return _DARK
        if hidden := self.sight.unknown(settings.shares(zone, self.sight.people.shape)):
            return hidden
        # Masks that have slipped hide people.
        if self.moved and (zone or settings.masks):
            return MOVED
        figures = settings.gauge(zone, self.density.cells.shape).read(
            self.density.cells, zone.area_m2 if zone else None
        )
        return _TOO_SMALL if zone and settings.calibration and figures.peak_density is None else figures


@dataclass(frozen=True)
class Measurement:
    """What came of one frame."""

    captured_s: float
    result: Counted | Unknown
    model: str
    fingerprint: str = ""
    found_scale: float | None = None


@dataclass(frozen=True)
class CameraView:
    settings: CameraSettings
    feed: Feed
    unknown: Unknown | None
    density: DensityMap | None
    """None exactly when `unknown` is not. While a part is hidden, the whole view alone may be unknown."""
    readings: tuple[Reading, ...]
    """The whole frame first, then the zones in their order."""

    counted_s: float = 0
    """When the frame behind the density was captured, on the steady clock."""
    moved: bool = False
    accuracy: Accuracy | None = None
    """If it was measured with this model, at this scale and on this view."""
    found_scale: float | None = None
    """Where it has no scale set, and a larger one has shown more people."""


def view_of(
    settings: CameraSettings,
    venue: Venue,
    feed: Feed,
    measurement: Measurement | None,
    model: str,
    now_s: float,
) -> CameraView:
    age_s = None
    result: Counted | Unknown
    if feed.fault:
        result = feed.fault
    elif measurement is None:
        result = Unknown(Status.CONNECTING, "Waiting for the first count.")
    else:
        age_s, result, model = max(now_s - measurement.captured_s, 0), measurement.result, measurement.model
        if age_s > MAX_AGE_S:
            fresh = feed.newest is not None and now_s - feed.newest.captured_s < MAX_AGE_S / 2
            result = Unknown(
                Status.STALE, "Counting has fallen behind." if fresh else "No fresh picture has come."
            )

    def reading(zone: Zone | None, figures: Figures | Unknown) -> Reading:
        known = isinstance(figures, Figures)
        return Reading(
            camera=settings.name,
            zone=zone.name if zone else WHOLE_FRAME,
            status=figures.status if isinstance(figures, Unknown) else Status.OK,
            reason=figures.reason if isinstance(figures, Unknown) else "",
            model=model,
            origin=feed.origin,
            limits=venue.limits_of(settings, zone) if zone else None,
            age_s=age_s,
            **(vars(figures) if known else {}),
        )

    zones = (None, *settings.zones)
    if measurement and isinstance(result, Counted):
        gauged = result.gauged(settings)
        if gauged.figures[0] is not MOVED:
            readings = tuple(map(reading, zones, gauged.figures))
            known = settings.accuracy
            applies = known and known.fingerprint == measurement.fingerprint and not result.moved
            accuracy = known if known and applies and known.frames >= FEWEST_TO_VERIFY else None
            return CameraView(
                settings,
                feed,
                None,
                gauged.density,
                readings,
                measurement.captured_s,
                result.moved,
                accuracy,
                measurement.found_scale,
            )
        result = MOVED
    assert isinstance(result, Unknown)
    readings = tuple(reading(zone, result) for zone in zones)
    return CameraView(settings, feed, result, None, readings, moved=result is MOVED)


def total_of(group: Group, readings: Sequence[Reading]) -> Reading:
    """Unknown if any member is, and as old as the oldest."""
    members = [reading for reading in readings if reading.place in group.zones]
    status = next((member.status for member in members if member.count is None), Status.OK)
    return Reading(
        camera=group.name,
        zone=GROUP_TOTAL,
        status=status,
        model="+".join(dict.fromkeys(member.model for member in members)),
        origin=next((member.origin for member in members if member.origin is not Origin.LIVE), Origin.LIVE),
        count=sum(member.count or 0 for member in members) if status is Status.OK else None,
        limits=group.limits,
        age_s=max(member.age_s or 0 for member in members) if status is Status.OK else None,
    )
