"""Keeps whichever outputs the station's venue names at work, and no others."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from crowdgauge.alarms.events import Event
from crowdgauge.health import BROKER, Alarming
from crowdgauge.nodes.messages import AlarmNotice
from crowdgauge.outputs.delivery import Delivery
from crowdgauge.outputs.heartbeat import HeartbeatOutput
from crowdgauge.outputs.metrics import MetricsOutput
from crowdgauge.outputs.mqtt import MqttOutput
from crowdgauge.outputs.notify import NotifyOutput, part_of
from crowdgauge.outputs.output import Output
from crowdgauge.outputs.webhook import WebhookOutput
from crowdgauge.readings import Origin, Unknown
from crowdgauge.records.outbox import MAX_WAITING, Outbox
from crowdgauge.station.snapshot import Snapshot
from crowdgauge.station.station import Station
from crowdgauge.venue.model import Venue
from crowdgauge_engine.errors import UserError

_log = logging.getLogger(__name__)


def _named_in(venue: Venue, listening_only: bool) -> dict[Any, tuple[str, Callable[..., Output]]]:
    """By its settings: each output's name in the register of health, and its class."""
    mqtt = venue.mqtt.model_copy(update={"node": None}) if venue.mqtt and listening_only else venue.mqtt
    hooks = {each: (f"Webhook {venue.webhooks.index(each) + 1}", WebhookOutput) for each in venue.webhooks}
    metrics = None if listening_only else venue.metrics
    named: dict[Any, Any] = {mqtt: (BROKER, MqttOutput), metrics: ("Metrics", MetricsOutput), **hooks}
    if not listening_only:
        named |= {venue.heartbeat: ("Heartbeat", HeartbeatOutput)} | {
            each: (part_of(each), NotifyOutput) for each in venue.receivers
        }
    return {settings: each for settings, each in named.items() if settings}


class Outputs:
    def __init__(self, station: Station, outbox: Outbox | None) -> None:
        """Without an outbox it only listens, and disturbs no Crowdgauge that runs on the same venue."""
        self._station, self._outbox, self._parts = station, outbox, set[str]()
        self._outputs, self._deliveries = dict[Any, Output](), dict[Output, Delivery]()
        self._making = threading.Lock()
        self._loop = station.health.repeat("Links", self._follow, vital=True)
        station.listen(self._announce)

    def close(self) -> None:
        self._loop.close()
        self._close_all_but({})

    def _wanted(self, venue: Venue) -> dict[Output, str]:
        with self._making:
            return {
                self._outputs.get(settings)
                or self._outputs.setdefault(settings, new(settings, self._station, self._outbox)): part
                for settings, (part, new) in _named_in(venue, self._outbox is None).items()
            }

    def _close_all_but(self, wanted: dict[Output, str]) -> None:
        for settings, output in self._outputs.copy().items():
            if output not in wanted:
                if delivery := self._deliveries.pop(output, None):
                    delivery.close()
                self._outputs.pop(settings).close()
        for part in self._parts - {*wanted.values()}:
            self._station.health.forget(part)
        self._parts = {*wanted.values()}

    def _follow(self) -> float:
        self._close_all_but(wanted := self._wanted(self._station.venue))
        snapshot = self._station.snapshot() if wanted else None
        for output, part in wanted.items():
            assert snapshot is not None
            problem = self._problem_of(output, part, snapshot)
            undelivered = self._outbox and output.key and self._outbox.waiting(output.key)
            if problem and undelivered and len(undelivered) == MAX_WAITING:
                problem = (
                    f"{getattr(problem, 'reason', problem)} Only the last {MAX_WAITING:,} alarms wait for it."
                )
            self._station.health.report(part, problem, Alarming.ALWAYS if undelivered else Alarming.NEVER)
        return 1 if wanted else 0.2

    def _problem_of(self, output: Output, part: str, snapshot: Snapshot) -> Unknown | str | None:
        try:
            problem = output.follow(snapshot)
        except UserError as error:
            return str(error)
        except Exception as error:  # It must not take the other outputs with it.
            if part not in snapshot.problems:
                _log.exception("%s has failed", part)
            return f"{part} has failed ({type(error).__name__})."
        if self._outbox and output.key and output not in self._deliveries:
            self._deliveries[output] = Delivery(self._outbox, output, part, self._station)
        delivery = self._deliveries.get(output)
        return problem or (output.refusal if delivery and delivery.stuck else None)

    def _announce(self, event: Event) -> None:
        venue = self._station.venue
        # A video that is opened beside live cameras must not call the stewards out.
        if self._outbox and (event.origin is Origin.LIVE or not venue.is_live):
            for output in (each for each in self._wanted(venue) if each.takes(event)):
                self._outbox.put(
                    output.key, AlarmNotice.text_of(event, venue.mqtt.node if venue.mqtt else None)
                )
        self._loop.wake()
