"""Watches a venue: its cameras and nodes, their readings, and the alarms that follow from them."""

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from crowdgauge.alarms.events import Alarm, Event, Subject
from crowdgauge.alarms.kinds import Kind
from crowdgauge.alarms.state import Alarms, as_stored, require_name
from crowdgauge.alarms.steady_levels import SteadyLevels
from crowdgauge.capture import refusals
from crowdgauge.capture.camera import Camera, Feeding
from crowdgauge.clock import SYSTEM_CLOCK, Clock, local_time
from crowdgauge.counting.camera_counting import CameraCounting
from crowdgauge.counting.live_camera import LiveCamera
from crowdgauge.counting.scheduler import Scheduler
from crowdgauge.health import BROKER, OVERLOAD, Alarming, Health
from crowdgauge.measuring.figures import total
from crowdgauge.measuring.forecast import Forecasts
from crowdgauge.measuring.trend import Trends
from crowdgauge.nodes.messages import SEEN_CLEAR, Command
from crowdgauge.nodes.mirror import obey
from crowdgauge.nodes.watched_nodes import WatchedNodes
from crowdgauge.readings import Level, Origin, Place, Sort, Status
from crowdgauge.sight.landmarks import Landmarks
from crowdgauge.station.occupancies import Occupancies, members_among
from crowdgauge.station.snapshot import Snapshot
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.model import EMPTY_VENUE, Venue
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.errors import UserError

_JUDGE_EVERY_S = 0.1
_OVERLOADED = "This computer cannot count each of its cameras once a second."


class Station:
    """Any thread may call it. No method waits for a camera or for the network."""

    def __init__(
        self,
        counter: Counter,
        frame_every_s: float = 0,
        clock: Clock = SYSTEM_CLOCK,
        connect: Callable[..., Feeding] = Camera,
        careful: Counter | None = None,
    ) -> None:
        """`careful` gives each camera a second opinion."""
        self.counter, self.clock, self.health = counter, clock, Health(clock)
        self._frame_every_s, self._open_camera = frame_every_s, connect
        self._lock, self._venue = threading.RLock(), EMPTY_VENUE
        self._listeners: list[Callable[[Event], None]] = []
        self._alarms = Alarms(clock, self._announce)
        self._nodes = WatchedNodes(self._alarms, clock)
        self._levels, self._held_levels, self._trends = SteadyLevels(), dict[Place, Level](), Trends()
        self._forecasts, self._occupancies = Forecasts(), Occupancies()
        self._statements: dict[str, str] = {}
        self._counting = Scheduler(counter, careful, clock, self.health)
        self._judging = self.health.repeat("Alarms", self._judge, vital=True)

    @property
    def venue(self) -> Venue:
        return self._venue

    def snapshot(self) -> Snapshot:
        with self._lock:
            venue, now_s, models_for = self._venue, self.clock.steady_s(), self._counting.counters.models
            cameras, parts = self._counting.cameras, self.health.parts()
            views = tuple(each.view(venue, models_for(each.settings.model), now_s) for each in cameras)
            nodes, foreseen = self._nodes.state(), self._forecasts.foreseen
            if self._forecasts.minutes_left:
                views = tuple(replace(each, readings=tuple(map(foreseen, each.readings))) for each in views)
            readings = [reading for view in views for reading in (*view.readings, *view.lines)]
            if venue.groups or venue.occupancies:
                known = [*readings, *nodes.readings]
                sums = [
                    total(Place.of_group(each.name), members_among(each.zones, known), each.limits)
                    for each in venue.groups
                ]
                readings += map(foreseen, [*sums, *self._occupancies.readings(venue, known)])
            return Snapshot(
                *(venue, self.clock.unix_s(), now_s, views, tuple(readings)),
                *(nodes, self._alarms.state(), self._held_levels, self._trends.directions),
                problems={part: each.problem.reason for part, each in parts.items() if each.problem},
                stuck=self.health.stuck(),
                statements=self._statements,
            )

    def landmarks(self, camera: str) -> Landmarks | None:
        return live.landmarks() if (live := self._camera(camera)) else None

    def listen(self, listener: Callable[[Event], None]) -> None:
        """It is told each alarm event in order, by whichever thread caused it, and so must never wait."""
        self._listeners.append(listener)

    def watch(self, venue: Venue, renamed: Mapping[Place, Place] | None = None) -> None:
        """From now on. A camera whose address and login are unchanged stays connected."""
        spare = list(self._counting.cameras)

        def take(settings: CameraSettings, any_name: bool) -> LiveCamera | None:
            for each in spare:
                if each.settings.link == settings.link and (any_name or each.settings.name == settings.name):
                    spare.remove(each)
                    return each
            return None

        named = [(take(settings, any_name=False), settings) for settings in venue.cameras]
        cameras = [each or take(own, any_name=True) or self._connect(own) for each, own in named]
        with self._lock:
            for each, settings in zip(cameras, venue.cameras, strict=True):
                each.counting.settings = settings
            self._venue, self._counting.cameras = venue, tuple(cameras)
            self._nodes.watch(venue.nodes)
            self._alarms.rename(renamed or {})
            self._occupancies.rename(renamed or {})
            self._judge()
        for each in spare:
            each.camera.close()
        self._counting.counters.want({each.model for each in venue.cameras if each.model})

    def restart(self, camera: str) -> None:
        """Connects to it anew; a replay starts again."""
        if old := self._camera(camera):
            if endpoint := old.settings.source.endpoint:
                refusals.try_again(endpoint.host)
            cameras = (
                self._connect(old.settings) if each is old else each for each in self._counting.cameras
            )
            self._counting.cameras = tuple(cameras)
            old.camera.close()

    def acknowledge(self, alarm: Alarm, who: str, note: str = "") -> None:
        with self._lock:
            self._nodes.pass_on(self._alarms.acknowledge(alarm, who, note))

    def shelve(self, subject: Subject, duration_s: float, who: str, note: str = "") -> None:
        with self._lock:
            self._nodes.pass_on(self._alarms.shelve(subject, duration_s, who, note))

    def unshelve(self, subject: Subject) -> None:
        with self._lock:
            self._nodes.pass_on(self._alarms.unshelve(subject))

    def test_alarm(self) -> None:
        with self._lock:
            self._alarms.test()

    def restore_alarms(self, events: Iterable[Event]) -> None:
        with self._lock:
            self._alarms.restore(events)

    def restore_occupancies(self, earlier: Mapping[str, tuple[float, float]]) -> None:
        with self._lock:
            self._occupancies.restore(earlier)

    def correct_occupancy(self, name: str, people: int, who: str, note: str = "") -> None:
        who = require_name(who)
        with self._lock:
            if (inside := self._occupancies.of(name)) is None:
                raise UserError(f"{name} is not counted here.")
            said = (
                f"{who} corrected it from {inside.people:,.0f} to {people:,} at "
                f"{local_time(self.clock.unix_s()):%H:%M:%S}"
            )
            inside.set_to(people)
            self.state(f"Inside {name}", f"{said}: {note.strip()}" if note.strip() else said)

    def seen_clear(self, place: Place, who: str, note: str = "") -> None:
        """Somebody can see that nothing hides that zone, or that camera's whole view."""
        who, note = require_name(who), note.strip()
        with self._lock:
            if place.node:
                self._nodes.tell_seen_clear(place, who, note)
            elif place in self._venue.places + self._venue.lines and (live := self._camera(place.name)):
                zones = {
                    zone.name: zone
                    for zone in (*live.settings.zones, *(each.strip for each in live.settings.lines))
                }
                live.counting.seen_clear.put(zones.get(place.zone))
            else:
                raise UserError(f"{place} is not watched here.")
            said = f"{who} could see at {local_time(self.clock.unix_s()):%H:%M:%S} that nothing hid it"
            self.state(f"Sight of {place}", f"{said}: {note}" if note else said)

    def state(self, topic: str, text: str) -> None:
        """For the record."""
        with self._lock:
            self._statements = self._statements | {topic: as_stored(text)}

    def hear(self, node: str, channel: str, payload: bytes, retained: bool) -> None:
        """A message from the broker."""
        with self._lock, self._nodes.counting_malformed():
            command = self._nodes.hear(node, channel, payload, retained)
            if command and command.change == SEEN_CLEAR:
                self.seen_clear(command.subject.place, command.who, command.note)
            elif command:
                obey(self._alarms, command)

    def take_commands(self) -> list[tuple[str, Command]]:
        """Those that wait to be sent, each with its node."""
        with self._lock:
            return self._nodes.take_commands()

    def stop_judging(self) -> None:
        """Before closing: an alarm that is raised must stay so in the record, for the next run."""
        self._judging.close()

    def close(self) -> None:
        self.stop_judging()
        with self._lock:
            cameras, self._counting.cameras, self._venue = self._counting.cameras, (), EMPTY_VENUE
        for each in cameras:
            each.camera.close()
        self._counting.counters.want(())
        self._counting.loop.close(1.5)

    def _camera(self, name: str) -> LiveCamera | None:
        return next((each for each in self._counting.cameras if each.settings.name == name), None)

    def _connect(self, settings: CameraSettings) -> LiveCamera:
        camera = self._open_camera(settings.link, self._frame_every_s, self._counting.loop.wake)
        return LiveCamera(CameraCounting(settings), camera)

    def _announce(self, event: Event) -> None:
        for listener in self._listeners:
            listener(event)

    def _judge(self) -> float:
        self.health.report(OVERLOAD, _OVERLOADED if self._counting.overloaded else None, Alarming.WHILE_LIVE)
        with self._lock:
            now, parts = self.snapshot(), self.health.parts()
            # An HTTP address is taken for live only once it has not turned out to be a recording.
            live = now.venue.nodes or any(
                each.feed.origin is Origin.LIVE
                and (each.feed.newest or each.readings[0].status is not Status.CONNECTING)
                for each in now.views
            )
            faults = {
                Subject(Kind.FAULT, Place(part, sort=Sort.PART)): each.fault
                for part, each in parts.items()
                if live or each.alarming is not Alarming.WHILE_LIVE
            }
            self._alarms.update(now.readings, now.venue, faults | self._nodes.conditions(parts.get(BROKER)))
            raised = self._alarms.state().raised.values()
            self._held_levels = self._levels.of(now.everything, raised, now.steady_s)
            self._trends.follow(now.everything, now.steady_s)
            self._forecasts.follow(now.readings, now.steady_s)
            for name in self._occupancies.follow(now.venue, now.everything, now.unix_s, now.steady_s):
                self.state(f"Inside {name}", f"reset to 0 on {local_time(now.unix_s):%d %B}")
        return _JUDGE_EVERY_S
