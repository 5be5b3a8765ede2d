"""Calls an address at regular times, so that whoever is there notices when the calls stop."""

from urllib.parse import urlsplit

from crowdgauge.outputs.output import Output
from crowdgauge.outputs.posting import request
from crowdgauge.station.snapshot import Snapshot
from crowdgauge.station.station import Station
from crowdgauge.venue.links import Heartbeat
from crowdgauge_engine.errors import UserError

_RETRY_S = 5


def beat(settings: Heartbeat) -> None:
    status, host = request(address := settings.address()), urlsplit(address).hostname
    if isinstance(status, str) or not 200 <= status < 300:
        raise UserError(
            f"The heartbeat is not reaching {host}: "
            f"{status if isinstance(status, str) else f'HTTP {status}'}."
        )


class HeartbeatOutput(Output):
    def __init__(self, settings: Heartbeat, station: Station, *_: object) -> None:
        self._settings, self._station, self._problem = settings, station, ""
        self._closing = False
        self._loop = station.health.repeat("Heartbeat calls", self._beat)

    def follow(self, snapshot: Snapshot) -> None:
        if self._problem:
            raise UserError(self._problem)

    def close(self) -> None:
        self._closing = True
        self._loop.close(0)

    def _beat(self) -> float:
        """A program that is stuck is as good as dead."""
        try:
            if not (self._closing or self._station.health.stuck()):
                beat(self._settings)
        except UserError as error:
            self._problem = str(error)
            return _RETRY_S
        self._problem = ""
        return self._settings.every_s
