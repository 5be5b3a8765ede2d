"""Keeps open whichever links the monitor's venue names, and no others."""

import hashlib
import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import NamedTuple

from crowdgauge.alarms.events import Event, Kind, Subject
from crowdgauge.alarms.judge import Conditions
from crowdgauge.links.courier import Courier
from crowdgauge.links.metrics import MetricsServer
from crowdgauge.links.mqtt import MqttLink, is_own
from crowdgauge.links.webhook import WebhookLink
from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.nodes.messages import AlarmNotice
from crowdgauge.reading import WHOLE_FRAME, Origin, Status, Unknown
from crowdgauge.records.outbox import MAX_WAITING, Outbox
from crowdgauge.venue.links import MetricsSettings, MqttSettings, Webhook
from crowdgauge.venue.model import Venue
from crowdgauge_engine.errors import UserError

_log = logging.getLogger(__name__)
_PARTS = {MqttSettings: "broker", Webhook: "webhook", MetricsSettings: "metrics"}
_Settings = MqttSettings | Webhook | MetricsSettings
_Link = MqttLink | WebhookLink | MetricsServer


def _receiver(settings: MqttSettings | Webhook) -> str:
    named = (settings.topic, settings.node) if isinstance(settings, MqttSettings) else tuple(settings)
    return hashlib.sha256(repr(named).encode()).hexdigest()[:16]


def _subject(settings: MqttSettings | Webhook, venue: Venue) -> Subject:
    """Of the alarm that alarms are not being delivered."""
    name = f"Webhook {venue.webhooks.index(settings) + 1}" if isinstance(settings, Webhook) else "Broker"
    return Subject(Kind.FAULT, name, WHOLE_FRAME)


class _Open(NamedTuple):
    link: _Link
    closing: ExitStack
    courier: Courier | None = None


class Switchboard:
    def __init__(
        self, monitor: Monitor, outbox: Outbox | None, ailing: Callable[[], list[str]] = list
    ) -> None:
        """Without an outbox it only listens, and disturbs no Crowdgauge that runs on the same venue."""
        self._monitor, self._outbox, self._ailing = monitor, outbox, ailing
        self._links: dict[_Settings, _Open] = {}
        self._wake, self._closing = threading.Event(), False
        monitor.desk.listeners.append(self._announce)
        self._thread = threading.Thread(target=self._tick_for_ever, name="links", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing = True
        self._wake.set()
        self._thread.join()
        self._close(list(self._links))

    def _close(self, unwanted: list[_Settings]) -> None:
        for settings in unwanted:
            self._links.pop(settings).closing.close()

    def _tick_for_ever(self) -> None:
        while not self._closing:
            venue, problems = self._monitor.venue, {}
            wanted = [each for each in (venue.mqtt, self._outbox and venue.metrics, *venue.webhooks) if each]
            self._close([each for each in self._links if each not in wanted])
            undelivered: Conditions = {}
            for settings in wanted:
                if problem := self._tick(settings):
                    problems[_PARTS[type(settings)]] = problem
                if self._outbox and not isinstance(settings, MetricsSettings):
                    fault = problem and self._outbox.waiting(_receiver(settings))
                    undelivered[_subject(settings, venue)] = (
                        Unknown(Status.ERROR, problem or "") if fault else None
                    )
            self._monitor.undelivered = undelivered
            for part in _PARTS.values():
                self._monitor.report(part, problems.get(part))
            self._monitor.beat("links")
            self._wake.wait(1 if self._links else 0.2)
            self._wake.clear()

    def _tick(self, settings: _Settings) -> str | None:
        part = _PARTS[type(settings)]
        try:
            if settings not in self._links:
                self._links[settings] = self._open(settings)
            link, _, courier = self._links[settings]
            if isinstance(link, MqttLink):
                link.tick()
        except Exception as error:  # Nobody would notice that a link had stopped, unless told.
            known = isinstance(error, UserError)
            if not known and part not in self._monitor.problems:
                _log.exception("The %s link failed", part)
            failure = str(error) if known else f"The {part} link has failed ({type(error).__name__})."
            if isinstance(settings, MqttSettings):
                self._monitor.fleet.broker_fault = Unknown(Status.ERROR, failure)
            return failure
        if isinstance(link, MetricsServer) or isinstance(settings, MetricsSettings):
            return None
        problem = link.problem if isinstance(link, MqttLink) else None
        if courier and courier.stuck:
            problem = link.problem or "The broker does not confirm alarms."
        if problem and self._outbox and self._outbox.is_full(_receiver(settings)):
            return f"{problem} Only the last {MAX_WAITING:,} alarms wait for it."
        return problem

    def _open(self, settings: _Settings) -> _Open:
        with ExitStack() as opened:
            if isinstance(settings, MetricsSettings):
                server = opened.enter_context(closing(MetricsServer(settings, self._monitor, self._ailing)))
                return _Open(server, opened.pop_all())
            link: MqttLink | WebhookLink
            if isinstance(settings, MqttSettings):
                used = settings if self._outbox else settings.model_copy(update={"node": None})
                link = opened.enter_context(closing(MqttLink(used, self._monitor)))
            else:
                link = WebhookLink(settings)
            courier = None
            if self._outbox:
                courier = Courier(self._outbox, _receiver(settings), link.deliver, link.longest_pause_s)
                opened.callback(courier.close)
            return _Open(link, opened.pop_all(), courier)

    def _announce(self, event: Event) -> None:
        venue = self._monitor.venue
        receivers: list[MqttSettings | Webhook] = list(dict.fromkeys(venue.webhooks))
        if venue.mqtt and venue.mqtt.node and is_own(event, self._monitor.desk):
            receivers.append(venue.mqtt)
            if (opened := self._links.get(venue.mqtt)) and isinstance(opened.link, MqttLink):
                opened.link.tell_watchers(event)
            self._wake.set()
        # A video that is opened beside live cameras must not call the stewards out.
        if self._outbox and (event.origin is Origin.LIVE or not venue.is_live):
            for each in receivers:
                self._outbox.put(
                    _receiver(each), AlarmNotice.text_of(event, venue.mqtt.node if venue.mqtt else None)
                )
