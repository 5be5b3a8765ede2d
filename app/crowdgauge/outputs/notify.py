"""Messages to people, through Apprise."""

import base64
import json
import logging
from typing import Any

from crowdgauge.alarms.events import Event, Subject
from crowdgauge.alarms.kinds import Kind
from crowdgauge.clock import duration_text, local_time
from crowdgauge.outputs.escalation import Escalation, Message
from crowdgauge.outputs.output import Outcome, Output, key_of
from crowdgauge.presenting.annotation import jpeg_of
from crowdgauge.readings import Level, Place
from crowdgauge.records.outbox import Outbox
from crowdgauge.records.settings import MESSAGES_TO
from crowdgauge.station.snapshot import Snapshot
from crowdgauge.station.station import Station
from crowdgauge.venue.links import Receiver
from crowdgauge_engine.errors import UserError

_LATE_S = 30
_SHOW_TEXT_AS_IT_IS = ("E-Mail", "ntfy", "JSON", "XML", "Form")
_INERT = str.maketrans("*_~`[]<>|\\", "∗ˍ∼ˋ()‹›¦∖") | {ord("@"): "@\N{ZERO WIDTH SPACE}"}  # noqa: RUF001
_TYPES = {Level.CRITICAL: "failure", Level.WARNING: "warning", Level.UNKNOWN: "warning"}


def part_of(receiver: Receiver) -> str:
    return MESSAGES_TO + receiver.name


class Sender:
    def __init__(self, receiver: Receiver) -> None:
        import apprise

        logging.getLogger("apprise").propagate = False  # Its lines can quote an address.
        logging.getLogger("apprise").addHandler(logging.NullHandler())
        asset = apprise.AppriseAsset(
            app_id="Crowdgauge", app_desc="Crowdgauge", image_url_mask="", image_url_logo="", async_mode=False
        )
        self._apprise, self._name = apprise.Apprise(asset=asset), receiver.name
        if not self._apprise.add(receiver.address()) or len(self._apprise) != 1:
            raise UserError(
                f"The address of {receiver.name} is not one that Apprise knows: see the manual for examples."
            )
        service: Any = self._apprise[0]
        self.service, self._takes_pictures = str(service.service_name), bool(service.attachment_support)
        # Chat services read markup and mentions in any text. Short messages are SMS, which read none.
        self._reads_markup = self.service not in _SHOW_TEXT_AS_IT_IS and service.body_maxlen > 200

    def send(self, title: str, text: str, level: Level | None = None, jpeg: bytes = b"") -> None:
        from apprise.attachment.memory import AttachMemory

        title, text = (each.translate(_INERT) if self._reads_markup else each for each in (title, text))
        picture = AttachMemory(jpeg, "alarm.jpg", "image/jpeg") if jpeg and self._takes_pictures else None
        kind = _TYPES.get(level or Level.NORMAL, "info")
        if not self._apprise.notify(text, title, kind, body_format="text", attach=picture):
            raise UserError(
                f"Messages are not reaching {self._name}: {self.service} does not answer, or refuses them."
            )


class NotifyOutput(Output):
    def __init__(self, settings: Receiver, station: Station, outbox: Outbox) -> None:
        self._settings, self._station, self._outbox, self.key = (
            settings,
            station,
            outbox,
            key_of("notify", settings.name),
        )
        self._escalation = Escalation(settings, Subject(Kind.FAULT, Place(part_of(settings))))
        self._sender: Sender | None = None

    def takes(self, event: Event) -> bool:
        return False

    def follow(self, snapshot: Snapshot) -> None:
        """Messages are queued even while the address is lacking."""
        self._escalation.told = self._outbox.recall(self.key)
        for message in self._escalation.messages(snapshot, reminding=not self._outbox.waiting(self.key)):
            told = {
                "title": message.title,
                "text": message.text,
                "unix_s": message.unix_s,
                "level": message.level,
            }
            self._outbox.put(self.key, json.dumps(told | {"jpeg": self._picture(message, snapshot)}))
        self._outbox.remember(self.key, self._escalation.told)
        self._sender = self._sender or Sender(self._settings)

    def deliver(self, alarm: bytes) -> Outcome:
        assert self._sender is not None
        told, now_s = json.loads(alarm), self._station.clock.unix_s()
        title, text, late_s = told["title"], told["text"], now_s - told["unix_s"]
        if late_s > _LATE_S:
            title, text = (
                f"LATE: {title}",
                f"This is from {local_time(told['unix_s']):%H:%M:%S}, {duration_text(late_s)} ago.\n{text}",
            )
        try:
            try:
                self._sender.send(title, text, told["level"], base64.b64decode(told["jpeg"]))
            except UserError:
                if not told["jpeg"]:
                    raise
                self._sender.send(title, text, told["level"])  # A picture must not hold its alarm up.
        except UserError as error:
            self.refusal = str(error)
            return Outcome.FAILED
        self._outbox.delivered.append(
            (part_of(self._settings), f"{title}, sent at {local_time(now_s):%H:%M:%S}")
        )
        return Outcome.TAKEN

    def _picture(self, message: Message, now: Snapshot) -> str:
        place = message.pictured if self._settings.picture else None
        view = now.view(place.name) if place and not place.node else None
        private = bool(now.venue.pictures and now.venue.pictures.privacy)
        return base64.b64encode((view and jpeg_of(view, now.unix_s, private=private)) or b"").decode()
