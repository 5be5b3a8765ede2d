"""`crowdgauge record`."""

import getpass
import logging
import math
import signal
import sys
import time
from typing import Annotated

import typer

from crowdgauge import __version__
from crowdgauge.capture.camera import UNWATCHED_EVERY_S
from crowdgauge.capture.login import LostPassword
from crowdgauge.capture.source import with_login
from crowdgauge.cli import options
from crowdgauge.cli.counting import open_models
from crowdgauge.counting.view import CameraView
from crowdgauge.health import RECORD
from crowdgauge.readings import Origin, Status
from crowdgauge.service import systemd
from crowdgauge.service.running import running
from crowdgauge.station.station import Station
from crowdgauge.venue.loading import venue_from
from crowdgauge.venue.model import Venue
from crowdgauge_engine.backends import BackendName
from crowdgauge_engine.bundle import AUTO_MODEL
from crowdgauge_engine.errors import UserError

_log = logging.getLogger(__name__)


def record(
    sources: options.Sources,
    log: options.Log = None,
    duration: Annotated[float | None, typer.Option(metavar="SECONDS", help="Stop after this long.")] = None,
    model: options.Model = AUTO_MODEL,
    scale: options.Scale = None,
    backend: options.Backend = BackendName.AUTO,
) -> None:
    """Count and log with no window, until stopped or until every video file has ended."""
    if duration is not None and not duration > 0:
        raise UserError("--duration must be more than 0 seconds.")
    venue = venue_from(sources)
    venue = _with_lost_passwords(venue) if sys.stdin and sys.stdin.isatty() else venue
    if log is None and not venue.is_live:
        raise UserError("A replay is never written to your data folder: name a folder with --log DIR.")
    with (
        open_models(model, backend, scale) as (counter, careful),
        running(Station(counter, UNWATCHED_EVERY_S, careful=careful), log) as (station, recorder),
    ):
        stopping: list[int] = []
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda received, _: stopping.append(received))
        if venue.is_live:
            recorder.claim_folder()
        _log.info(
            "Crowdgauge %s is recording to %s with %s on %s. %s",
            __version__,
            recorder.folder_for(Origin.LIVE),
            counter.card.name,
            counter.backend.description,
            counter.backend.note,
        )
        station.watch(venue)
        views = _follow(station, duration or math.inf, stopping)
    failed = any(view.feed.finished and view.readings[0].status is not Status.ENDED for view in views)
    if failed or RECORD in station.snapshot().problems:
        raise typer.Exit(1)


def _with_lost_passwords(venue: Venue) -> Venue:
    for camera in venue.cameras:
        try:
            camera.link.login.applied(camera.source)
        except LostPassword:
            password = getpass.getpass(f"Password for {camera.name}: ")
            source = with_login(camera.source, camera.user or "", password)
            venue = venue.with_camera(camera.changed(source=source), camera.name)
        except UserError:
            continue  # The camera tells of it.
    return venue


def _follow(station: Station, duration_s: float, stopping: list[int]) -> tuple[CameraView, ...]:
    """Until it is time to stop. Returns the last views."""
    stop_s, stuck_before = time.monotonic() + duration_s, tuple[str, ...]()
    systemd.notify("READY=1")
    while True:
        snapshot = station.snapshot()
        over = not snapshot.nodes.readings and all(view.feed.finished for view in snapshot.views)
        if stopping or over or time.monotonic() >= stop_s:
            systemd.notify("STOPPING=1")
            _log.info("Stopping.")
            return snapshot.views
        if not (stuck := snapshot.stuck):
            systemd.notify("WATCHDOG=1")
        elif stuck != stuck_before:
            _log.error("Stuck: %s.", ", ".join(stuck).lower())
        stuck_before = stuck
        time.sleep(0.25)
