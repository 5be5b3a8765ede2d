"""This computer on the broker: as a node, as a watcher of nodes, or both."""

import secrets
from collections import deque

from crowdgauge.alarms.events import Event, in_brief
from crowdgauge.clock import local_time
from crowdgauge.nodes import messages
from crowdgauge.nodes.messages import AlarmEvent, Readings, ZoneReading
from crowdgauge.outputs.broker import Broker
from crowdgauge.outputs.output import Outcome, Output, key_of
from crowdgauge.readings import Status, Unknown
from crowdgauge.station.snapshot import Snapshot
from crowdgauge.station.station import Station
from crowdgauge.venue.links import MqttSettings

_CONFIRMATION_S = 15
_REPEATS = 60
"""An event rides in so many messages, since after an outage a watcher may return later than the node."""


class MqttOutput(Output):
    longest_pause_s, refusal = 1.0, "The broker does not confirm alarms."

    def __init__(self, settings: MqttSettings, station: Station, *_: object) -> None:
        self._settings, self._station, self._node = settings, station, settings.node or ""
        self.key = key_of(settings.topic, settings.node) if settings.node else ""
        self._run, self._started_s = secrets.token_hex(8), station.clock.steady_s()
        self._broker: Broker | None = None
        self._events_at = deque[int](maxlen=_REPEATS + 1)
        """How many events there had been at each of the last messages."""

    def follow(self, snapshot: Snapshot) -> Unknown | None:
        self._events_at += [] if self._events_at else [snapshot.alarms.events]
        broker = self._broker = self._broker or Broker(self._settings, self._station.hear)
        for node, command in self._station.take_commands():
            broker.publish(node, messages.COMMANDS, command.model_dump_json())
        if self._node and len(snapshot.readings) > messages.MAX_ZONES:
            return Unknown(
                Status.ERROR, f"A node can publish {messages.MAX_ZONES:,} zones and views at most."
            )
        if self._node and snapshot.readings and not broker.fault:
            broker.publish(self._node, messages.READINGS, self._readings(snapshot).model_dump_json())
        return broker.fault

    def takes(self, event: Event) -> bool:
        return bool(self._node) and event.subject.kind.traits.published and not event.subject.place.node

    def deliver(self, alarm: bytes) -> Outcome:
        confirmed = self._broker and self._broker.deliver(self._node, messages.ALARMS, alarm, _CONFIRMATION_S)
        return Outcome.TAKEN if confirmed else Outcome.FAILED

    def close(self) -> None:
        if self._broker:
            self._broker.close()

    def _readings(self, snapshot: Snapshot) -> Readings:
        alarms = snapshot.alarms
        recent = alarms.recent[max(len(alarms.recent) - (alarms.events - self._events_at[0]), 0) :]
        self._events_at.append(alarms.events)
        return Readings(
            version=1,
            node=self._node,
            run=self._run,
            time=local_time(snapshot.unix_s),
            uptime_s=snapshot.steady_s - self._started_s,
            readings=tuple(map(ZoneReading.of, snapshot.readings)),
            standing=tuple(map(AlarmEvent.of, filter(self.takes, in_brief(alarms.standing)))),
            recent=tuple(map(AlarmEvent.of, filter(self.takes, recent))),
        )
