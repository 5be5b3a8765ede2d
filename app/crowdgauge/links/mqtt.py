"""This computer on the broker: as a node, as a watcher of nodes, or both."""

import secrets
import time
from collections import deque

from crowdgauge.alarms.desk import AlarmDesk
from crowdgauge.alarms.events import Event, Kind, in_brief
from crowdgauge.clock import local_time, steady_s
from crowdgauge.links.broker import Broker
from crowdgauge.links.courier import Outcome
from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.nodes import messages
from crowdgauge.nodes.commands import obey
from crowdgauge.nodes.messages import AlarmEvent, Command, Readings, ZoneReading
from crowdgauge.venue.links import MqttSettings
from crowdgauge_engine.errors import UserError

_CONFIRMATION_S = 15
_REPEATS, _MOST_RECENT = 60, 500
"""An event rides in so many messages, since after an outage a watcher may return later than the node."""


def is_own(event: Event, desk: AlarmDesk) -> bool:
    return event.subject.kind is not Kind.CONTACT and not desk.node_of(event.subject)


class MqttLink:
    longest_pause_s = 1.0

    def __init__(self, settings: MqttSettings, monitor: Monitor) -> None:
        self._monitor, self._node = monitor, settings.node
        self._run, self._started_s, self._sent = secrets.token_hex(8), steady_s(), 0
        self._recent: deque[tuple[int, AlarmEvent]] = deque(maxlen=_MOST_RECENT)
        subscriptions = [(name, messages.READINGS) for name in settings.watch]
        subscriptions += [("+", messages.STATE)] * bool(settings.watch)
        subscriptions += [(self._node, messages.COMMANDS)] if self._node else []
        self._broker = Broker(settings, subscriptions, self._receive)
        monitor.fleet.send = lambda node, command: self._broker.publish(
            node, messages.COMMANDS, command.model_dump_json().encode()
        )
        self._broker.start()

    @property
    def problem(self) -> str | None:
        return fault.reason if (fault := self._broker.fault) else None

    def tell_watchers(self, event: Event) -> None:
        self._recent.append((self._sent, AlarmEvent.of(event)))

    def deliver(self, alarm: bytes) -> Outcome:
        confirmed = self._broker.deliver(self._node or "", messages.ALARMS, alarm, _CONFIRMATION_S)
        return Outcome.TAKEN if confirmed else Outcome.FAILED

    def tick(self) -> None:
        self._monitor.fleet.broker_fault = self._broker.fault
        if not self._node or self._broker.fault:
            return
        uptime_s, readings = steady_s() - self._started_s, self._monitor.situation().readings
        if len(readings) > messages.MAX_ZONES:
            raise UserError(f"A node can publish {messages.MAX_ZONES:,} zones and views at most.")
        with self._monitor.desk.lock:
            while self._recent and self._sent - self._recent[0][0] > _REPEATS:
                self._recent.popleft()
            recent, standing = tuple(event for _, event in self._recent), self._monitor.desk.standing()
            self._sent += 1
        message = Readings(
            version=1,
            node=self._node,
            run=self._run,
            time=local_time(time.time()),
            uptime_s=uptime_s,
            readings=tuple(map(ZoneReading.of, readings)),
            standing=tuple(
                AlarmEvent.of(each) for each in in_brief(standing) if is_own(each, self._monitor.desk)
            ),
            recent=recent,
        )
        if readings:
            self._broker.publish(self._node, messages.READINGS, message.model_dump_json().encode())

    def close(self) -> None:
        self._broker.close()

    def _receive(self, node: str, channel: str, payload: bytes, retained: bool) -> None:
        if node != self._node:
            self._monitor.fleet.receive(node, channel, payload, retained)
        elif channel == messages.COMMANDS and not retained:
            try:
                command = Command.model_validate_json(payload)
                if command.change == messages.SEEN_CLEAR:
                    self._monitor.seen_clear(command.subject.place, command.who, command.note)
                else:
                    obey(self._monitor.desk, command)
            except (ValueError, UserError):
                self._monitor.fleet.dropped += 1
