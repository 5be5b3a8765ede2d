"""Posts alarms to one address."""

import base64
import http.client
from contextlib import closing
from urllib.parse import quote, unquote

from crowdgauge import __version__
from crowdgauge.outputs.failures import cause
from crowdgauge.outputs.output import Outcome, Output, key_of
from crowdgauge.station.snapshot import Snapshot
from crowdgauge.venue.links import Webhook
from crowdgauge_engine.errors import UserError

_TIMEOUT_S = 10
_ABOUT_THE_MESSAGE = (400, 413, 422)


class WebhookOutput(Output):
    def __init__(self, settings: Webhook, _station: object) -> None:
        self._settings, self.key = settings, key_of(*settings)

    def follow(self, snapshot: Snapshot) -> None:
        try:
            self._settings.target()
        except ValueError as error:
            raise UserError(f"The webhook address in {self._settings.url_env} is faulty: {error}.") from None

    def deliver(self, body: bytes) -> Outcome:
        """Neither a redirect nor a proxy can lead it to another host."""
        target = self._settings.target()
        headers = {"Content-Type": "application/json", "User-Agent": f"crowdgauge/{__version__}"}
        if target.username:
            login = unquote(f"{target.username}:{target.password or ''}")
            headers["Authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"
        path = quote((target.path or "/") + (target.query and f"?{target.query}"), "%/?&=:@!$'()*+,;")
        kind = http.client.HTTPSConnection if target.scheme == "https" else http.client.HTTPConnection
        try:
            link = kind(target.hostname or "", target.port or kind.default_port, timeout=_TIMEOUT_S)
            with closing(link):
                link.request("POST", path, body, headers)
                status = link.getresponse().status
        except (OSError, http.client.HTTPException) as error:
            self.refusal = f"Alarms are not reaching the webhook at {target.hostname}: {cause(error)}."
            return Outcome.FAILED
        if 200 <= status < 300:
            return Outcome.TAKEN
        self.refusal = f"The webhook at {target.hostname} refuses alarms (HTTP {status})."
        return Outcome.REFUSED if status in _ABOUT_THE_MESSAGE else Outcome.FAILED
