"""Takes a recording through the station, flat out and on the recording's own clock."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from crowdgauge.analysis.findings import Findings
from crowdgauge.analysis.pieces import Piece, frames_of
from crowdgauge.analysis.stepped_clock import SteppedClock
from crowdgauge.capture.camera import Feed
from crowdgauge.counting import motion
from crowdgauge.health import RECORD
from crowdgauge.readings import MAX_AGE_S, Origin, Status, Unknown
from crowdgauge.records.log_folder import default_folder
from crowdgauge.records.record import FILE_NAME
from crowdgauge.records.recorder import Recorder
from crowdgauge.service.incident_pictures import IncidentPictures
from crowdgauge.station.station import Station
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.model import Venue
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.errors import UserError

_EVERY_S, _WRITE_EVERY_S = 0.5, 10
_LONGEST_LOGGED_GAP_S = 600
"""The rest of a longer one has no rows, like the time in which Crowdgauge is not running."""
_GAP = Unknown(Status.OFFLINE, "Nothing was recorded then.")


class _Recorded:
    def __init__(self) -> None:
        self.feed = Feed(Origin.REPLAY, None)
        self.on_frame: Callable[[], None] = lambda: None

    def connect(self, _link: object, _every_s: float, on_frame: Callable[[], None]) -> "_Recorded":
        self.on_frame = on_frame
        return self

    def counted_every(self, turn_s: float) -> None:
        pass

    def close(self) -> None:
        pass


def require_unused(log: Path) -> None:
    if (log / FILE_NAME).exists() or log.resolve() == default_folder().resolve():
        raise UserError(
            f"{log} holds another run, whose rows must not be mixed with these: name a new folder."
        )


def analyse(
    pieces: Sequence[Piece],
    venue: Venue,
    camera: CameraSettings,
    models: tuple[Counter, Counter],
    log: Path,
    say: Callable[[str], object],
) -> Generator[float, None, None]:
    """Yields the share that is done. Closing it early leaves a folder that is whole as far as it goes.

    The first of the `models` is the camera's own. No output is started, so nothing is sent.
    """
    require_unused(log)
    # From just before, so that the first second gets its row.
    clock, source = SteppedClock(pieces[0].start_s), _Recorded()
    clock.now_s = -1e-3
    venue = venue.only(camera.changed(model=None))
    with (
        closing(Station(models[0], 0, clock, source.connect, models[1])) as station,
        closing(Recorder(station, log, _WRITE_EVERY_S)) as recorder,
        closing(IncidentPictures(station, recorder)),
        closing(Findings.begin(log, pieces, camera)) as findings,
    ):
        station.watch(venue)
        station.state("Recording", " ".join(map(str, pieces)))
        total_s, ends_s = sum(each.duration_s for each in pieces), [each.end_s for each in pieces]
        for frame in frames_of(
            pieces, camera.link.shape, motion.EVERY_S if camera.measures_motion else _EVERY_S, say=say
        ):
            time_s, last_s = frame.captured_s - clock.start_s, clock.now_s
            if time_s - last_s > MAX_AGE_S / 2:
                ended_s = next(
                    (each - clock.start_s for each in ends_s if last_s <= each - clock.start_s < time_s), None
                )
                clock.passes(
                    min(time_s - last_s, MAX_AGE_S, MAX_AGE_S if ended_s is None else ended_s - last_s)
                )
                source.feed = (
                    replace(source.feed, fault=_GAP) if time_s - clock.now_s > _EVERY_S else source.feed
                )
            if source.feed.newest:
                clock.passes(min(time_s - clock.now_s, _LONGEST_LOGGED_GAP_S) - 1e-3)
            clock.now_s, source.feed = time_s, Feed(Origin.REPLAY, None, replace(frame, captured_s=time_s))
            source.on_frame()
            clock.passes(0)
            snapshot = station.snapshot()
            findings.keep_map(frame.captured_s, snapshot.views[0].density)
            if RECORD in snapshot.problems:
                raise UserError(snapshot.problems[RECORD])
            yield (
                sum(min(max(frame.captured_s - each.start_s, 0), each.duration_s) for each in pieces)
                / total_s
            )
        clock.passes(min(max(ends_s[-1] - clock.unix_s() - 0.01, 0), _EVERY_S))
