"""Is everything ready for the doors to open?"""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from crowdgauge.counting.live_camera import SLOWEST_COUNTS_PER_S
from crowdgauge.counting.sideways import better_rotation
from crowdgauge.counting.view import MOVED, CameraView, too_few_pictures
from crowdgauge.health import BROKER, DISK
from crowdgauge.presenting import wording
from crowdgauge.readings import GAP, TOTAL_IN, WHOLE_FRAME, Origin, Status, Unknown
from crowdgauge.records import space
from crowdgauge.sight.landmarks import Landmarks
from crowdgauge.station.snapshot import Snapshot
from crowdgauge.station.station import Station
from crowdgauge_engine.frames import size_wh

_EASY_DAYS, _LOWEST_DEG = 7, 12
_SMALLEST_PIXELS = 640 * 480
_ADVICE = {
    Status.DARK: "Light the area, or switch the camera to infrared.",
    Status.BLANK: "Look at the lens, and at what shines into it.",
    Status.OBSCURED: "Look at the lens, and at what is in front of it.",
    Status.DAMAGED: "Look at the network, or lower the camera's bit rate.",
    Status.FROZEN: "Restart the camera or its recorder.",
    Status.STALE: "Look at the network, or watch fewer cameras on this computer.",
}


class Verdict(StrEnum):
    OK = "ok"
    NOTE = "note"
    """Worth knowing, but no reason to keep the doors shut."""
    FAULT = "fault"


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    subject: str
    text: str


def findings(station: Station, log: Path) -> list[Finding]:
    """Of a station that has been running for a few seconds."""
    snapshot, backend = station.snapshot(), station.counter.backend
    found = [each for view in snapshot.views for each in _camera(view)]
    if not snapshot.everything:
        found.append(Finding(Verdict.FAULT, "Cameras", "There is none: add one."))
    engine = f"{station.counter.card.name} on {backend.description}. {backend.note}".strip()
    found.append(Finding(Verdict.NOTE if backend.degraded else Verdict.OK, "Model", engine))
    for reading in (each for each in snapshot.readings if each.value(GAP)):
        found.append(
            Finding(
                Verdict.NOTE,
                str(reading.place),
                "Its doors were unseen for a time: correct the people inside.",
            )
        )
    for shelf in snapshot.alarms.shelves:
        found.append(Finding(Verdict.NOTE, str(shelf.subject.place), f"{shelf.who} has shelved an alarm."))
    return [*found, *_parts(snapshot), _disk(log, len(snapshot.everything))]


def _parts(snapshot: Snapshot) -> Iterator[Finding]:
    yield from (
        Finding(Verdict.FAULT, part, text) for part, text in snapshot.problems.items() if part != DISK
    )
    if (mqtt := snapshot.venue.mqtt) and BROKER not in snapshot.problems:
        if mqtt.encrypted:
            yield Finding(Verdict.OK, "Broker", "Connected, with TLS.")
        else:
            yield Finding(Verdict.NOTE, "Broker", "Connected, but without TLS: the network can read it all.")
    for node, unknown in snapshot.nodes.unknowns.items():
        zones = [each for each in snapshot.nodes.readings if each.place.node == node]
        blind = [str(each.place) for each in zones if each.count is None]
        if unknown or blind:
            yield Finding(
                Verdict.FAULT, node, unknown.reason if unknown else f"No count: {', '.join(blind)}."
            )
        else:
            yield Finding(Verdict.OK, node, f"{len(zones)} zones and views are counted.")
    for note in snapshot.nodes.notes:
        yield Finding(Verdict.NOTE, "Nodes", note)


def sideways_findings(snapshot: Snapshot) -> list[Finding]:
    """Apart from the others, as it counts each camera four times."""
    return [
        Finding(
            Verdict.FAULT,
            view.settings.name,
            f"Its picture seems to be sideways or upside down, which hides people: set rotate = {better}.",
        )
        for view in snapshot.views
        if view.density and view.feed.newest
        if (better := better_rotation(view.feed.newest.frame_bgr, view.settings.rotate)) is not None
    ]


def sound_finding(output: str | None, needed: bool) -> Finding:
    if output:
        return Finding(Verdict.OK, "Sound", f"Alarms play on {output}. Press Test alarm to judge the volume.")
    text = "No sound output was found, so the window's alarms are silent: connect speakers."
    return Finding(Verdict.FAULT if needed else Verdict.NOTE, "Sound", text)


def _camera(view: CameraView) -> Iterator[Finding]:
    settings, name = view.settings, view.settings.name
    if settings.source.gives_away(name):
        yield Finding(Verdict.FAULT, "A camera's name", "It holds a secret part of the address: rename it.")
    if view.unknown or view.feed.newest is None:
        unknown = view.unknown or MOVED
        yield Finding(Verdict.FAULT, name, f"{unknown.reason} {_ADVICE.get(unknown.status, '')}".strip())
        return
    width, height = size_wh(view.feed.newest.frame_bgr)
    rate = view.speed.counts_per_s if view.speed else 0
    if rate < SLOWEST_COUNTS_PER_S:
        advice = (
            too_few_pictures(view.feed)
            or "Raise its frame rate, watch fewer cameras on this computer, or lower their scale."
        )
        yield Finding(Verdict.FAULT, name, f"It is counted less than once a second. {advice}")
    else:
        yield Finding(Verdict.OK, name, f"{width}×{height}, counted {rate:.1f} times a second.")
    if view.feed.origin is not Origin.LIVE:
        yield Finding(Verdict.NOTE, name, f"It is not a live camera ({view.feed.origin}).")
    if view.feed.newest.delayed:
        yield Finding(Verdict.NOTE, name, f"{wording.DELAYED} Use the camera's RTSP address if you can.")
    if width * height < _SMALLEST_PIXELS:
        yield Finding(Verdict.NOTE, name, "So small a picture hides far heads: use the camera's main stream.")
    if view.found_scale:
        yield Finding(
            Verdict.NOTE, name, f"Its crowd is far, so it is counted at scale {view.found_scale:g}."
        )
    if view.accuracy:
        yield Finding(
            Verdict.OK, name, f"{view.readings[0].model} was measured on it: {view.accuracy} people."
        )
    else:
        yield Finding(
            Verdict.NOTE, name, "Its accuracy is unverified: label a few of its frames in the window."
        )
    yield from _second_opinion(view)
    if view.moved:
        yield Finding(Verdict.FAULT, name, MOVED.reason)
    elif (
        view.feed.origin is Origin.LIVE
        and settings.zones
        and not (settings.landmarks and Landmarks.parse(settings.landmarks).enough)
    ):
        advice = "Save its zones in the window while the place is empty and lit."
        yield Finding(
            Verdict.NOTE, name, f"If it moves while Crowdgauge is closed, that goes unseen. {advice}"
        )
    if calibration := settings.calibration:
        if abs(width / height / calibration.aspect - 1) > 0.03:
            yield Finding(
                Verdict.FAULT, name, "It was calibrated on a picture of another shape: calibrate it again."
            )
        else:
            yield Finding(Verdict.OK, name, f"Calibrated, {calibration.camera_height_m:g} m above the floor.")
    yield from _lines(view)
    if not settings.zones:
        yield Finding(Verdict.NOTE, name, "It has no zones, so no crowd alarm is set.")
    for reading in view.readings:
        if reading.unknown and reading.status in (Status.DARK, Status.OBSCURED):
            yield Finding(
                Verdict.FAULT, str(reading.place), f"{reading.unknown.reason} {_ADVICE[reading.status]}"
            )
        if not reading.limits and reading.place.zone != WHOLE_FRAME:
            advice = "Give it an area or a capacity, or calibrate its camera."
            yield Finding(Verdict.NOTE, str(reading.place), f"No alarm is set. {advice}")


def _lines(view: CameraView) -> Iterator[Finding]:
    calibration = view.settings.calibration
    for line, reading in zip(view.settings.lines, view.lines, strict=True):
        why, place = reading.unknown or reading.figures.get(TOTAL_IN), str(reading.place)
        if isinstance(why, Unknown) and why.status is not Status.CONNECTING:
            yield Finding(Verdict.FAULT, place, why.reason)
        if line.name in view.walked_along:
            yield Finding(
                Verdict.NOTE,
                place,
                "People walk along this line, so its counts can be off by half: draw it across their way.",
            )
        if calibration is None:
            yield Finding(
                Verdict.NOTE,
                place,
                "Without a calibration, a camera that is too low for this line goes unnoticed.",
            )
        elif min(map(calibration.floor.looks_down_deg, line.points)) < _LOWEST_DEG:
            yield Finding(
                Verdict.NOTE,
                place,
                (
                    "It is seen from too low, so people hide each other there: "
                    "move it nearer, or raise the camera."
                ),
            )


def _second_opinion(view: CameraView) -> Iterator[Finding]:
    name, opinion = view.settings.name, view.opinion
    if opinion and opinion.disagreement:
        advice = "Teach this camera in the window" + (
            "." if opinion.has_taken_over else ", or set its model to auto."
        )
        yield Finding(Verdict.NOTE, name, f"{opinion} {advice}")
    elif opinion:
        counts = f"They counted {opinion.latest.careful:,.0f} and {opinion.latest.own:,.0f}"
        zone = "" if opinion.latest.zone == WHOLE_FRAME else f" in {opinion.latest.zone}"
        yield Finding(Verdict.OK, name, f"Second opinion: {opinion} {counts}{zone}.")


def _disk(log: Path, rows_per_s: int) -> Finding:
    existing = next(folder for folder in (log.absolute(), *log.absolute().parents) if folder.exists())
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        return Finding(
            Verdict.FAULT, "Disk", f"{log} cannot be written ({error.strerror}): choose another log folder."
        )
    free, days = space.room(existing, rows_per_s)
    text = f"{free / 1e9:.1f} GB are free for {log}, enough for about {days:,.0f} days."
    low = space.is_low(free, days)
    if days >= _EASY_DAYS and not low:
        return Finding(Verdict.OK, "Disk", text)
    return Finding(Verdict.FAULT if low else Verdict.NOTE, "Disk", f"{text} Make room.")
