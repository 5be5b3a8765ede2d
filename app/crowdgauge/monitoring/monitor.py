"""Watches a venue: its cameras, their readings, and the alarms that follow from them."""

import logging
import threading
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from crowdgauge.alarms.desk import AlarmDesk, Moment
from crowdgauge.capture.camera import Camera
from crowdgauge.clock import steady_s
from crowdgauge.monitoring.scheduler import Scheduler, Speed, Watched
from crowdgauge.monitoring.view import CameraView, Counted, total_of, view_of
from crowdgauge.reading import Place, Reading, Unknown
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.landmarks import Landmarks
from crowdgauge.venue.model import EMPTY_VENUE, Venue
from crowdgauge_engine.counter import Counter

_log = logging.getLogger(__name__)
_JUDGE_EVERY_S = 0.1


@dataclass(frozen=True)
class Situation:
    venue: Venue
    views: tuple[CameraView, ...]
    readings: tuple[Reading, ...]
    """Those of the views, then the groups' totals."""


class Monitor:
    """No method waits for a camera or for the network: each gives what is known right now."""

    def __init__(self, counter: Counter, frame_every_s: float = 0) -> None:
        self.counter, self.venue = counter, EMPTY_VENUE
        self.desk = AlarmDesk(lambda: Moment(steady_s(), datetime.now().astimezone()))
        self.problem: str | None = None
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
                each.settings = settings
            self.venue, self._scheduler.watched = venue, tuple(watched)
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

    def situation(self) -> Situation:
        with self._changing:
            venue, watched = self.venue, self._scheduler.watched
        views = tuple(self._view(venue, *pair) for pair in zip(venue.cameras, watched, strict=True))
        readings = [reading for view in views for reading in view.readings]
        return Situation(venue, views, (*readings, *(total_of(group, readings) for group in venue.groups)))

    def views(self) -> tuple[CameraView, ...]:
        return self.situation().views

    def speeds(self) -> dict[str, Speed]:
        """Of the cameras that are being counted."""
        return {each.settings.name: speed for each in self._scheduler.watched if (speed := each.speed())}

    def found_scale(self, camera: str) -> float | None:
        """Also while it is out of sight."""
        for each in self._scheduler.watched:
            counter = self._scheduler.counters.get(each.settings.model)
            if each.settings.name == camera and isinstance(counter, Counter):
                return each.found_scale(counter)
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
                return Landmarks.of(frame.frame_bgr, measurement.result.density.cells)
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
        return Watched(settings, camera)

    def _judge_for_ever(self) -> None:
        while not self._closing.wait(_JUDGE_EVERY_S):
            try:
                with self._changing:
                    situation = self.situation()
                    self.desk.update(situation.readings, situation.venue)
                self.problem = None
            except Exception as error:  # Nobody would notice that alarms had stopped, unless told.
                if not self.problem:
                    _log.exception("Alarms are not being judged")
                self.problem = f"Alarms are not being judged ({type(error).__name__})."
