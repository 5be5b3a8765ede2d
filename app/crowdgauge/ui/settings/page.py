"""Every link of the venue, and what it keeps."""

import tempfile
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import get_args

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QLineEdit, QScrollArea, QSizePolicy, QTabWidget, QVBoxLayout, QWidget

from crowdgauge.alarms.kinds import Kind
from crowdgauge.clock import local_time
from crowdgauge.outputs import trials
from crowdgauge.presenting import wording
from crowdgauge.records import space
from crowdgauge.service.open_venue import OpenVenue
from crowdgauge.station.snapshot import Snapshot
from crowdgauge.ui.controls import button, row
from crowdgauge.ui.settings.fields import Choice, Field, Number, Secret, Text, Tick, Ticks
from crowdgauge.ui.settings.section import Section
from crowdgauge.ui.text import Label, reporting
from crowdgauge.venue.links import AlarmKind, Heartbeat, MetricsSettings, MqttSettings, Receiver, Webhook
from crowdgauge.venue.model import PictureSettings, RecordSettings
from crowdgauge_engine.errors import UserError

_PHONE = (
    "The quickest way to a phone: install the ntfy app, subscribe to a topic that nobody can guess, and type "
    "ntfys://ntfy.sh/that-topic here. The manual has addresses for email, Telegram, Teams, Slack and SMS. "
    "Addresses go to the system keyring."
)


class SettingsPage(QWidget):
    finished = pyqtSignal()

    def __init__(self, venue: OpenVenue, now: Snapshot, log: Callable[[], Path]) -> None:
        super().__init__()
        self._venue, self._now, self._log = venue, now, log
        self.name, self.tabs = QLineEdit(venue.venue.name or ""), QTabWidget()
        self.name.setPlaceholderText("For messages and reports")
        self.name.editingFinished.connect(self._take_name)
        self.sections = self._messages() | self._links() | self._keeping()
        for title, section in self.sections.items():
            scroll = QScrollArea()
            scroll.setObjectName("bare")
            scroll.setWidgetResizable(True)
            scroll.setWidget(section)
            section.setMaximumWidth(980)
            section.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
            self.tabs.addTab(scroll, title)
        column = QVBoxLayout(self)
        column.addLayout(
            row(
                Label("Settings", 17, bold=True),
                None,
                Label("Venue’s name"),
                self.name,
                button("Close", self.finished.emit),
            )
        )
        column.addWidget(self.tabs, 1)

    def _messages(self) -> dict[str, Section]:
        places = {
            (each.place.full_name, each.place.zone): wording.place_choice(each.place)
            for each in self._now.everything
        }
        receiver: dict[str, Field] = {
            "Name": Text("name", "Such as Stewards"),
            "Address": Secret("url_env", "ntfys://ntfy.sh/topic", Receiver),
            "From the level": Choice("from_level", "warning", "busy", "critical"),
            "Only these alarms": Ticks(
                "kinds", {each: Kind(each).headline() for each in get_args(AlarmKind)}
            ),
            "Only these places": Ticks("zones", places),
            "Once unanswered for": Number("after_s", "s", "At once"),
            "Remind when critical, every": Number("remind_s", "s", "120 s"),
            "": Tick("picture", "Send a picture with it"),
        }
        heartbeat: dict[str, Field] = {
            "Address": Secret("url_env", "https://monitor.example/ping", Heartbeat),
            "Every": Number("every_s", "s", "60 s"),
        }
        calls = (
            "Crowdgauge calls this address while it runs. Use a service that tells you when the calls stop."
        )
        return {
            "Phones and email": Section(
                self._venue, "receivers", Receiver, _PHONE, receiver, trials.try_receiver
            ),
            "Heartbeat": Section(self._venue, "heartbeat", Heartbeat, calls, heartbeat, trials.try_heartbeat),
        }

    def _links(self) -> dict[str, Section]:
        mqtt: dict[str, Field] = {
            "Broker": Text("broker", "mqtts://broker.example"),
            "Publish as": Text("node", "This computer’s name, if others watch it"),
            "Watch these nodes": Text("watch", "Such as north, south", listed=True),
            "User name": Text("user"),
            "Password": Secret("password_env", ""),
            "Topic": Text("topic", "crowdgauge"),
            "Authority’s file": Text("ca_file", "Only for a broker with a certificate of your own"),
        }
        hook: dict[str, Field] = {"Address": Secret("url_env", "https://hooks.example/crowd", Webhook)}
        metrics: dict[str, Field] = {
            "Port": Number("port", "", "Such as 9464"),
            "Listen on": Text("address", "127.0.0.1"),
        }
        venue = self._venue
        return {
            "Webhooks": Section(
                venue,
                "webhooks",
                Webhook,
                "For other programs: each alarm event as JSON. Chat services belong under Phones and email.",
                hook,
                trials.try_webhook,
            ),
            "MQTT and nodes": Section(
                venue,
                "mqtt",
                MqttSettings,
                "Joins computers that count to a window that watches them.",
                mqtt,
                trials.try_broker,
            ),
            "Metrics": Section(
                venue,
                "metrics",
                MetricsSettings,
                "For Prometheus, with no login.",
                metrics,
                lambda each: trials.try_metrics(each, venue.venue.metrics),
            ),
        }

    def _keeping(self) -> dict[str, Section]:
        pictures: dict[str, Field] = {
            "Keep them for": Number("keep_days", "days", "30 days"),
            "": Tick("privacy", "Blur the people, also in messages"),
        }
        kept = "Save switches this on: a picture is kept when a crowd alarm is raised, escalates and peaks."
        days: dict[str, Field] = {"Keep counts for": Number("keep_days", "days", "Ever")}
        return {
            "Pictures": Section(self._venue, "pictures", PictureSettings, kept, pictures, self._try_keeping),
            "Retention": Section(
                self._venue,
                "record",
                RecordSettings,
                "Older counts are deleted for good. Alarms stay.",
                days,
                self._try_keeping,
            ),
        }

    def _try_keeping(self, settings: PictureSettings | RecordSettings) -> str:
        log = self._log()
        try:
            log.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=log).close()
        except OSError as error:
            raise UserError(f"{log} cannot be written: {error.strerror}.") from None
        first = settings.keep_days and local_time(self._now.unix_s) - timedelta(settings.keep_days)
        deleted = f"Those from before {first:%d %B %Y} can be deleted." if first else "Nothing is deleted."
        return f"{log} can be written, and {space.room(log, 1)[0] / 1e9:.1f} GB are free. {deleted}"

    def _take_name(self) -> None:
        with reporting(self):
            if (name := self.name.text().strip() or None) != self._venue.venue.name:
                self._venue.change(self._venue.venue.changed(name=name))
