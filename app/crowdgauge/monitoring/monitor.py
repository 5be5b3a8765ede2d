"""Watches a venue: its cameras, their readings, and the alarms that follow from them."""

import logging
import threading
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from crowdgauge.alarms.desk import AlarmDesk, Moment, as_stored, require_name
from crowdgauge.alarms.events import Kind, Subject
from crowdgauge.alarms.judge import Conditions
from crowdgauge.capture.camera import Camera
from crowdgauge.clock import steady_s
from crowdgauge.monitoring.camera_counting import CameraCounting
from crowdgauge.monitoring.model_advice import larger_card, model_advice
from crowdgauge.monitoring.scheduler import Scheduler
from crowdgauge.monitoring.view import CameraView, Counted, total_of, view_of
from crowdgauge.monitoring.watched import Speed, Watched
from crowdgauge.nodes.fleet import Fleet
from crowdgauge.reading import WHOLE_FRAME, Origin, Place, Reading, Status, Unknown, place_name
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.landmarks import Landmarks
from crowdgauge.venue.model import EMPTY_VENUE, Venue
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.errors import UserError

_log = logging.getLogger(__name__)
_JUDGE_EVERY_S = 0.1
OVERLOAD = Subject(Kind.FAULT, "Overload", WHOLE_FRAME)
_OVERLOADED = Unknown(Status.ERROR, "This computer cannot count each of its cameras once a second.")


@dataclass(frozen=True)
class Situation:
    venue: Venue
    views: tuple[CameraView, ...]
    readings: tuple[Reading, ...]
    """Those of the views, then the groups' totals."""
    remote: tuple[Reading, ...] = ()
    """Of the watched nodes, which judge their own alarms."""
    nodes: dict[str, Unknown | None] = field(default_factory=dict)
    """For each, why nothing is known of it."""

    @property
    def everything(self) -> tuple[Reading, ...]:
        return self.readings + self.remote


class Monitor:
    """No method waits for a camera or for the network: each gives what is known right now."""

    def __init__(self, counter: Counter, frame_every_s: float = 0) -> None:
        self.counter, self.venue = counter, EMPTY_VENUE
        self.desk = AlarmDesk(lambda: Moment(steady_s(), datetime.now().astimezone()))
        self.fleet = Fleet(self.desk)
        self.faults: Conditions = {}
        """Of this computer. Each raises an alarm while something live is watched."""
        self.undelivered: Conditions = {}
        """For each receiver of alarms. Replaced, never changed."""
        self.statements: dict[str, str] = {}
        """What operators have vouched for, by topic, for the record. Replaced, never changed."""
        self.problems: dict[str, str] = {}
        """By the part that has it. Replaced, never changed."""
        self._beats_s = {"alarms": steady_s()}
        self._frame_every_s = frame_every_s
        self._scheduler = Scheduler(counter)
        self._changing = threading.RLock()
        self._closing = threading.Event()
        self._judge = threading.Thread(target=self._judge_for_ever, name="alarms", daemon=True)
        self._judge.start()

    def watch(self, venue: Venue, renamed: dict[Place, Place] | None = None) -> None:
        """From now on. A camera whose address and login are unchanged stays connected."""
        spare = list(self._scheduler.watched)

        def take(settings: CameraSettings, any_name: bool) -> Watched | None:
            for each in spare:
                same = (each.settings.source, each.settings.login) == (settings.source, settings.login)
                if same and (any_name or each.settings.name == settings.name):
                    spare.remove(each)
                    return each
            return None

        named = [take(settings, any_name=False) for settings in venue.cameras]
        watched = [
            each or take(settings, any_name=True) or self._connect(settings)
            for each, settings in zip(named, venue.cameras, strict=True)
        ]
        with self._changing:
            for each, settings in zip(watched, venue.cameras, strict=True):
                each.counting.settings = settings
            self.venue, self._scheduler.watched = venue, tuple(watched)
            self.fleet.watch(venue.nodes)
            self.desk.rename(renamed or {})
        for each in spare:
            each.camera.close()
        for counter in self._scheduler.counters.want({each.model for each in venue.cameras if each.model}):
            self._scheduler.retired.put(counter)

    def restart(self, camera: str) -> None:
        """Connects to it anew; a replay starts again."""
        before = self._scheduler.watched
        with self._changing:
            self._scheduler.watched = tuple(
                self._connect(each.settings) if each.settings.name == camera else each for each in before
            )
        for each in set(before) - set(self._scheduler.watched):
            each.camera.close()

    def seen_clear(self, place: Place, who: str, note: str = "") -> None:
        """Somebody can see that nothing hides that zone, or that camera's whole view."""
        who = require_name(who)
        if self.desk.node_of(Subject(Kind.SIGHT, *place)):
            self.fleet.tell_seen_clear(place, who, note)
        elif place in self.venue.places:
            (counting,) = (
                each.counting for each in self._scheduler.watched if each.settings.name == place[0]
            )
            counting.seen_clear.put(
                next((zone for zone in counting.settings.zones if zone.name == place[1]), None)
            )
        else:
            raise UserError(f"{place_name(place)} is not watched here.")
        said = f"{who} could see at {datetime.now().astimezone():%H:%M:%S} that nothing hid it"
        self.statements = self.statements | {
            f"Sight of {place_name(place)}": as_stored(f"{said}: {note.strip()}" if note.strip() else said)
        }

    def situation(self) -> Situation:
        with self._changing:
            venue, watched = self.venue, self._scheduler.watched
        views = tuple(self._view(venue, *pair) for pair in zip(venue.cameras, watched, strict=True))
        readings = [reading for view in views for reading in view.readings]
        readings += [total_of(group, readings) for group in venue.groups]
        return Situation(venue, views, tuple(readings), tuple(self.fleet.readings()), self.fleet.unknowns())

    def report(self, part: str, problem: str | None) -> None:
        with self._changing:
            others = {each: text for each, text in self.problems.items() if each != part}
            self.problems = others | {part: problem} if problem else others

    def beat(self, part: str) -> None:
        self._beats_s[part] = steady_s()

    def beats_s(self) -> dict[str, float]:
        """When each thread was last seen to work."""
        return self._beats_s | {"counting": self._scheduler.beat_s}

    def views(self) -> tuple[CameraView, ...]:
        return self.situation().views

    def speeds(self) -> dict[str, Speed]:
        """Of the cameras that are being counted."""
        return {each.settings.name: speed for each in self._scheduler.watched if (speed := each.speed())}

    def advice(self) -> str:
        on_gpu = self.counter.backend.frames_at_once > 1
        return model_advice(self.counter.card, larger_card(), self.speeds().values()) if on_gpu else ""

    def found_scale(self, camera: str) -> float | None:
        """Also while it is out of sight."""
        for each in self._scheduler.watched:
            counter = self._scheduler.counters.get(each.settings.model)
            if each.settings.name == camera and isinstance(counter, Counter):
                return each.counting.found_scale(counter)
        return None

    def landmarks(self, camera: str) -> Landmarks | None:
        """Of what it sees now, if it is being counted."""
        for each in self._scheduler.watched:
            measurement, frame = each.measurement, each.taken
            if (
                each.settings.name == camera
                and frame
                and measurement
                and isinstance(measurement.result, Counted)
            ):
                return Landmarks.of(
                    frame.frame_bgr, each.settings.not_scenery(measurement.result.density.cells)
                )
        return None

    def stop_judging(self) -> None:
        """Before closing: an alarm that is raised must stay so in the record, for the next run."""
        self._closing.set()
        self._judge.join()

    def close(self) -> None:
        self.stop_judging()
        self.watch(EMPTY_VENUE)
        self._scheduler.close()

    def _view(self, venue: Venue, settings: CameraSettings, watched: Watched) -> CameraView:
        counter, feed = self._scheduler.counters.get(settings.model), watched.camera.feed
        if isinstance(counter, Unknown):
            feed = replace(feed, fault=counter)
        model = counter.card.name if isinstance(counter, Counter) else Path(settings.model or "").stem
        return view_of(settings, venue, feed, watched.measurement, model, steady_s())

    def _connect(self, settings: CameraSettings) -> Watched:
        camera = Camera(settings.source, self._frame_every_s, self._scheduler.new_frame.set, settings.login)
        return Watched(CameraCounting(settings), camera)

    def _judge_for_ever(self) -> None:
        while not self._closing.wait(_JUDGE_EVERY_S):
            try:
                with self._changing:
                    situation = self.situation()
                    self.desk.update(situation.readings, situation.venue, self._conditions(situation))
                self.beat("alarms")
                self.report("alarms", None)
            except Exception as error:  # Nobody would notice that alarms had stopped, unless told.
                if "alarms" not in self.problems:
                    _log.exception("Alarms are not being judged")
                self.report("alarms", f"Alarms are not being judged ({type(error).__name__}).")

    def _conditions(self, situation: Situation) -> Conditions:
        self.faults[OVERLOAD] = _OVERLOADED if self._scheduler.overloaded else None
        # An HTTP address is taken for live only once it has not turned out to be a recording.
        live = situation.venue.nodes or any(
            view.feed.origin is Origin.LIVE
            and (view.feed.newest or view.readings[0].status is not Status.CONNECTING)
            for view in situation.views
        )
        return self.undelivered | (self.faults | self.fleet.conditions() if live else {})
