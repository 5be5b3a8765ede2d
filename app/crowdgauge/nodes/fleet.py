"""All the nodes that a venue watches."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from crowdgauge.alarms.desk import AlarmDesk
from crowdgauge.alarms.events import Change, Event, Kind, Subject
from crowdgauge.alarms.judge import Conditions
from crowdgauge.clock import duration_text, steady_s
from crowdgauge.nodes.messages import MAX_BYTES, MAX_TEXT, READINGS, SEEN_CLEAR, STATE, Command, Heard, State
from crowdgauge.nodes.mirror import Mirror
from crowdgauge.nodes.remote import RemoteNode
from crowdgauge.reading import WHOLE_FRAME, Place, Reading, Status, Unknown
from crowdgauge_engine.errors import UserError

BROKER = Subject(Kind.CONTACT, "MQTT broker", WHOLE_FRAME)
_MOST_STRANGERS = 5


class Fleet:
    """Any thread may call it."""

    def __init__(self, desk: AlarmDesk) -> None:
        self._desk, desk.ask_node = desk, self._ask
        self.send: Callable[[str, Command], None] = lambda _node, _command: None
        self.broker_fault: Unknown | None = Unknown(Status.CONNECTING, "Waiting for the broker.")
        self.dropped = 0
        self.strangers: tuple[str, ...] = ()
        """Nodes on the broker that the venue does not name."""
        self._nodes: dict[str, RemoteNode] = {}
        self._mirrors: dict[str, Mirror] = {}

    def watch(self, names: Sequence[str]) -> None:
        with self._desk.lock:
            self.strangers = self.strangers if list(names) == list(self._nodes) else ()
            self._nodes = {name: self._nodes.get(name) or RemoteNode(name) for name in names}
            self._mirrors = {
                name: self._mirrors.get(name)
                or Mirror(name, self._desk, partial(self._send, name), time.time())
                for name in names
            }

    def receive(self, name: str, channel: str, payload: bytes, retained: bool) -> None:
        try:
            if len(payload) > MAX_BYTES:
                raise ValueError("It is too long.")
            if channel == STATE and payload:  # An empty one takes a retained message back.
                self._hear_state(name, State.model_validate_json(payload))
            elif channel == READINGS and not retained:
                self._hear_readings(name, Heard.parse(payload))
        except ValueError:
            self.dropped += 1

    def tell_seen_clear(self, place: Place, who: str, note: str) -> None:
        name, _, camera = place[0].partition("/")
        if self.unknowns().get(name):
            raise UserError(f"{name} is out of contact.")
        said: dict[str, Any] = {"who": who[:MAX_TEXT], "note": note[:MAX_TEXT]}
        self.send(
            name, Command(version=1, change=SEEN_CLEAR, kind=Kind.SIGHT, camera=camera, zone=place[1], **said)
        )

    def readings(self) -> list[Reading]:
        with self._desk.lock:
            now_s = steady_s()
            return [reading for node in self._nodes.values() for reading in node.readings(now_s)]

    def unknowns(self) -> dict[str, Unknown | None]:
        with self._desk.lock:
            now_s = steady_s()
            return {name: node.unknown(now_s) for name, node in self._nodes.items()}

    def conditions(self) -> Conditions:
        """While the broker is away, that is the one alarm that is raised."""
        conditions: Conditions = {}
        fault = self.broker_fault
        for name, unknown in self.unknowns().items():
            subject = Subject(Kind.CONTACT, name, WHOLE_FRAME)
            if fault and unknown and self._desk.alarm(subject) is None:
                unknown = None
            conditions |= {subject: unknown, BROKER: fault}
        return conditions

    def notes(self) -> list[str]:
        notes = [
            f"The clock of {name} is {duration_text(abs(ahead_s))} {'ahead' if ahead_s > 0 else 'behind'}."
            for name, mirror in self._mirrors.items()
            if (ahead_s := mirror.clock_ahead_s)
        ]
        if self.strangers:
            notes.append(f"On the broker, but not watched: {', '.join(self.strangers)}.")
        if self.dropped:
            notes.append(f"Malformed messages dropped: {self.dropped:,}.")
        return notes

    def _hear_state(self, name: str, state: State) -> None:
        if state.node != name:
            raise ValueError("It names another node.")
        with self._desk.lock:
            if name not in self._nodes:
                others = [each for each in self.strangers if each != name] + [name] * state.online
                self.strangers = tuple(others[:_MOST_STRANGERS])
            elif not state.online:
                self._nodes[name].hear_that_it_has_gone()

    def _hear_readings(self, name: str, message: Heard) -> None:
        if message.node != name:
            raise ValueError("It names another node.")
        with self._desk.lock:
            self.dropped += message.malformed
            if name in self._nodes and self._nodes[name].hear(message, steady_s()):
                self._mirrors[name].follow(message, time.time())

    def _send(self, name: str, command: Command) -> None:
        self.send(name, command)

    def _ask(self, name: str, event: Event) -> None:
        if name not in self._nodes:
            return
        if event.change is not Change.ACKNOWLEDGED and self._nodes[name].unknown(steady_s()):
            raise UserError(f"Only {name} can shelve its alarms, and it is out of contact.")
        self._mirrors[name].ask(event)
