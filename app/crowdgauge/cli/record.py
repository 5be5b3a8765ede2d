"""`crowdgauge record`."""

import logging
import math
import signal
import time
from contextlib import closing
from typing import Annotated

import typer

from crowdgauge.capture.source import Kind
from crowdgauge.cli import options
from crowdgauge.cli.counting import open_counter
from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.monitoring.view import MOVED, CameraView
from crowdgauge.reading import Origin, Status
from crowdgauge.records.recorder import Recorder
from crowdgauge.venue.loading import venue_from
from crowdgauge_engine.backends import BackendName
from crowdgauge_engine.bundle import DEFAULT_MODEL
from crowdgauge_engine.errors import UserError

_log = logging.getLogger(__name__)
_FRAME_EVERY_S = 0.2
"""Nobody watches, and a row is written only once a second."""


def record(
    sources: options.Sources,
    log: options.Log = None,
    duration: Annotated[float | None, typer.Option(metavar="SECONDS", help="Stop after this long.")] = None,
    model: options.Model = DEFAULT_MODEL,
    scale: options.Scale = None,
    backend: options.Backend = BackendName.AUTO,
) -> None:
    """Count and log with no window, until stopped or until every video file has ended."""
    if duration is not None and not duration > 0:
        raise UserError("--duration must be more than 0 seconds.")
    venue = venue_from(sources)
    cameras = venue.cameras
    if log is None and all(camera.source.kind is Kind.FILE for camera in cameras):
        raise UserError("A replay is never written to your data folder: name a folder with --log DIR.")
    with (
        open_counter(model, backend, scale, live=True) as counter,
        closing(Monitor(counter, _FRAME_EVERY_S)) as monitor,
        closing(Recorder(monitor, log)) as recorder,
    ):
        if any(camera.source.origin is Origin.LIVE for camera in cameras):
            recorder.claim_folder()
        _log.info(
            "Recording to %s with %s on %s. %s",
            recorder.folder_for(Origin.LIVE),
            counter.card.name,
            counter.backend.description,
            counter.backend.note,
        )
        monitor.desk.listeners.append(lambda event: _log.warning("%s", event))
        monitor.watch(venue)
        views = _follow(monitor, recorder, duration or math.inf)
    failed = any(view.feed.finished and view.readings[0].status is not Status.ENDED for view in views)
    if failed or recorder.problem:
        raise typer.Exit(1)


def _follow(monitor: Monitor, recorder: Recorder, duration_s: float) -> tuple[CameraView, ...]:
    """Tell of each change of state until it is time to stop. Returns the last views."""
    stop_s = time.monotonic() + duration_s

    def stop(*_: object) -> None:
        nonlocal stop_s
        stop_s = 0

    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    told: dict[str, str] = {}
    while True:
        views = monitor.views()
        for view in views:
            if view.unknown:
                state = f"{view.unknown.status}. {view.unknown.reason}"
            elif view.moved:
                state = f"{MOVED.status}. {MOVED.reason}"
            elif recorder.folder_for(view.feed.origin):
                state = "counting." if view.feed.origin is Origin.LIVE else "counting a replay."
            else:
                state = "a replay, which is not recorded without --log."
            if told.get(view.settings.name) != state:
                told[view.settings.name] = state
                _log.info("%s: %s", view.settings.name, state)
        if time.monotonic() >= stop_s or all(view.feed.finished for view in views):
            return views
        time.sleep(0.1)
