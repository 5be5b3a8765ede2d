"""Keeps open whichever links the monitor's venue names, and no others."""

import logging
import threading
from collections.abc import Callable

from crowdgauge.alarms.events import Event
from crowdgauge.links.metrics import MetricsServer
from crowdgauge.links.mqtt import MqttLink
from crowdgauge.links.webhook import WebhookSender
from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.nodes.messages import AlarmNotice
from crowdgauge.reading import Origin, Status, Unknown
from crowdgauge.venue.links import MetricsSettings, MqttSettings, Webhook
from crowdgauge_engine.errors import UserError

_log = logging.getLogger(__name__)
_PARTS = {MqttSettings: "broker", Webhook: "webhook", MetricsSettings: "metrics"}
_Settings = MqttSettings | Webhook | MetricsSettings
_Link = MqttLink | WebhookSender | MetricsServer


class Switchboard:
    def __init__(self, monitor: Monitor, ailing: Callable[[], list[str]], *, trial: bool = False) -> None:
        """A `trial` only listens, so that it disturbs no Crowdgauge that is running on the same venue."""
        self._monitor, self._ailing, self._trial = monitor, ailing, trial
        self._links: dict[_Settings, _Link] = {}
        self._wake, self._closing = threading.Event(), False
        monitor.desk.listeners.append(self._announce)
        monitor.desk.on_restored.append(self._announce)
        self._thread = threading.Thread(target=self._tick_for_ever, name="links", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing = True
        self._wake.set()
        self._thread.join()
        self._close(list(self._links))

    def _close(self, unwanted: list[_Settings]) -> None:
        for settings in unwanted:
            with self._monitor.desk.lock:
                link = self._links.pop(settings)
            link.close()

    def _tick_for_ever(self) -> None:
        while not self._closing:
            self._wake.clear()
            try:
                problems = self._tick()
            except Exception as error:  # Nobody would notice that publishing had stopped, unless told.
                if "links" not in self._monitor.problems:
                    _log.exception("Publishing failed")
                problems = {"links": f"Publishing has failed ({type(error).__name__})."}
            for part in ("links", *_PARTS.values()):
                self._monitor.report(part, problems.get(part))
            self._wake.wait(1 if self._links else 0.2)

    def _tick(self) -> dict[str, str]:
        venue, problems = self._monitor.venue, {}
        wanted = [each for each in (venue.mqtt, not self._trial and venue.metrics, *venue.webhooks) if each]
        self._close([each for each in self._links if each not in wanted])
        for settings in wanted:
            try:
                link = self._links.get(settings) or self._open(settings)
            except UserError as error:
                problems[_PARTS[type(settings)]] = str(error)
                if settings is venue.mqtt:
                    self._monitor.fleet.broker_fault = Unknown(Status.ERROR, str(error))
                continue
            if isinstance(link, MqttLink):
                link.tick()
            if not isinstance(link, MetricsServer) and (problem := link.problem):
                problems[_PARTS[type(settings)]] = problem
        return problems

    def _open(self, settings: _Settings) -> _Link:
        link: _Link
        if isinstance(settings, MqttSettings):
            link = MqttLink(
                settings.model_copy(update={"node": None}) if self._trial else settings, self._monitor
            )
        elif isinstance(settings, Webhook):
            link = WebhookSender(settings)
        else:
            link = MetricsServer(settings, self._monitor, self._ailing)
        with self._monitor.desk.lock:
            self._links[settings] = link
            # A run that was killed may not have delivered them.
            for event in self._monitor.desk.standing():
                self._pass_on(event, link)
        return link

    def _announce(self, event: Event) -> None:
        for link in self._links.values():
            self._pass_on(event, link)
        self._wake.set()

    def _pass_on(self, event: Event, link: _Link) -> None:
        if self._trial:
            return
        venue = self._monitor.venue
        # A video that is opened beside live cameras must not call the stewards out.
        to_others = event.origin is Origin.LIVE or not venue.is_live
        if isinstance(link, MqttLink):
            link.announce(event, to_others)
        elif isinstance(link, WebhookSender) and to_others:
            link.send(AlarmNotice.encoded(event, venue.mqtt.node if venue.mqtt else None))
