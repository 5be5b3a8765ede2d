"""All the nodes that a venue watches."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from crowdgauge.alarms.events import BROKER_CONTACT, Change, Event, Subject, contact_with
from crowdgauge.alarms.kinds import Kind
from crowdgauge.alarms.state import Alarms
from crowdgauge.clock import Clock, duration_text
from crowdgauge.health import PartHealth
from crowdgauge.nodes.messages import COMMANDS, MAX_BYTES, READINGS, SEEN_CLEAR, STATE, Command, Heard, State
from crowdgauge.nodes.mirror import Mirror
from crowdgauge.nodes.remote import RemoteNode
from crowdgauge.readings import Place, Reading, Status, Unknown
from crowdgauge_engine.errors import UserError

_MOST_UNWATCHED, _MOST_COMMANDS = 5, 1000


@dataclass(frozen=True)
class NodesState:
    readings: tuple[Reading, ...]
    unknowns: Mapping[str, Unknown | None]
    """For each node, why nothing is known of it."""
    notes: tuple[str, ...]
    dropped: int


class WatchedNodes:
    """One thread at a time: the station sees to that."""

    def __init__(self, alarms: Alarms, clock: Clock) -> None:
        self._alarms, self._clock, self._dropped, self._unwatched = alarms, clock, 0, list[str]()
        self._nodes, self._mirrors = dict[str, RemoteNode](), dict[str, Mirror]()
        self._commands: deque[tuple[str, Command]] = deque(maxlen=_MOST_COMMANDS)

    def watch(self, names: Sequence[str]) -> None:
        self._unwatched = self._unwatched if list(names) == list(self._nodes) else []
        self._nodes = {name: self._nodes.get(name) or RemoteNode(name) for name in names}
        joining = (self._alarms, self._commands.append, self._clock.unix_s())
        self._mirrors = {name: self._mirrors.get(name) or Mirror(name, *joining) for name in names}

    def state(self) -> NodesState:
        now_s = self._clock.steady_s()
        notes = [
            f"The clock of {name} is {duration_text(abs(ahead_s))} {'ahead' if ahead_s > 0 else 'behind'}."
            for name, mirror in self._mirrors.items()
            if (ahead_s := mirror.clock_ahead_s)
        ]
        notes += [f"On the broker, but not watched: {', '.join(self._unwatched)}."] * bool(self._unwatched)
        notes += [f"Malformed messages dropped: {self._dropped:,}."] * bool(self._dropped)
        readings = tuple(reading for node in self._nodes.values() for reading in node.readings(now_s))
        return NodesState(readings, self._unknowns(), tuple(notes), self._dropped)

    def conditions(self, broker: PartHealth | None) -> dict[Subject, Unknown | None]:
        """While the broker is away, that is the one alarm that is raised."""
        conditions: dict[Subject, Unknown | None] = {}
        fault = broker.problem if broker else Unknown(Status.CONNECTING, "Waiting for the broker.")
        for name, unknown in self._unknowns().items():
            excused = fault and not self._alarms.alarm(contact_with(name))
            conditions |= {contact_with(name): None if excused else unknown, BROKER_CONTACT: fault}
        return conditions

    @contextmanager
    def counting_malformed(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, UserError):
            self._dropped += 1

    def hear(self, name: str, channel: str, payload: bytes, retained: bool) -> Command | None:
        """Returns a watcher's command to this computer, if that is what came."""
        if len(payload) > MAX_BYTES:
            raise ValueError("It is too long.")
        if channel == STATE and payload:  # An empty one takes a retained message back.
            state = State.model_validate_json(payload).sent_by(name)
            if name not in self._nodes:
                others = [each for each in self._unwatched if each != name] + [name] * state.online
                self._unwatched = others[:_MOST_UNWATCHED]
            elif not state.online:
                self._nodes[name].hear_that_it_has_gone()
        elif channel == READINGS and not retained:
            message = Heard.parse(payload, name)
            self._dropped += message.malformed
            if name in self._nodes and self._nodes[name].hear(message, self._clock.steady_s()):
                self._mirrors[name].follow(message, self._clock.unix_s())
        return Command.model_validate_json(payload) if channel == COMMANDS and not retained else None

    def pass_on(self, event: Event) -> None:
        """To the node that judges its alarm, if one does."""
        if mirror := self._mirrors.get(name := event.subject.place.node):
            if event.change is not Change.ACKNOWLEDGED and self._unknowns()[name]:
                raise UserError(f"Only {name} can shelve its alarms, and it is out of contact.")
            mirror.ask(event)

    def tell_seen_clear(self, place: Place, who: str, note: str) -> None:
        if self._unknowns().get(place.node, True):
            raise UserError(f"{place.node} is out of contact.")
        self._commands.append((place.node, Command.of(Subject(Kind.SIGHT, place), SEEN_CLEAR, who, note)))

    def take_commands(self) -> list[tuple[str, Command]]:
        return [self._commands.popleft() for _ in range(len(self._commands))]

    def _unknowns(self) -> dict[str, Unknown | None]:
        return {name: node.unknown(self._clock.steady_s()) for name, node in self._nodes.items()}
