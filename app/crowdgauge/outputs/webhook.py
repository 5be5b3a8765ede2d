"""Posts alarms to one address."""

from urllib.parse import urlsplit

from crowdgauge.outputs.output import Outcome, Output, key_of
from crowdgauge.outputs.posting import request
from crowdgauge.station.snapshot import Snapshot
from crowdgauge.venue.links import Webhook

_ABOUT_THE_MESSAGE = (400, 413, 422)


class WebhookOutput(Output):
    refuses_some = True

    def __init__(self, settings: Webhook, *_: object) -> None:
        self._settings, self.key = (
            settings,
            key_of(("url", settings.url or settings.keyring), ("url_env", settings.url_env)),
        )

    def follow(self, snapshot: Snapshot) -> None:
        self._settings.address()

    def deliver(self, body: bytes) -> Outcome:
        status, host = request(address := self._settings.address(), body), urlsplit(address).hostname
        if isinstance(status, str):
            self.refusal = f"Alarms are not reaching the webhook at {host}: {status}."
            return Outcome.FAILED
        if 200 <= status < 300:
            return Outcome.TAKEN
        self.refusal = f"The webhook at {host} refuses alarms (HTTP {status})."
        return Outcome.REFUSED if status in _ABOUT_THE_MESSAGE else Outcome.FAILED
