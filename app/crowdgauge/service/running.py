"""Everything that runs while a venue is watched."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from crowdgauge.outputs.sending import Outputs
from crowdgauge.records.recorder import Recorder
from crowdgauge.service.incident_pictures import IncidentPictures
from crowdgauge.service.journal import Journal
from crowdgauge.station.station import Station


@contextmanager
def running(station: Station, log: Path | None = None) -> Iterator[tuple[Station, Recorder]]:
    with (
        closing(station),
        closing(Recorder(station, log)) as recorder,
        closing(Journal(station, recorder)),
        closing(IncidentPictures(station, recorder)),
        closing(Outputs(station, recorder.outbox)),
    ):
        yield station, recorder
        station.stop_judging()
