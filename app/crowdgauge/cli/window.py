"""The commands that open the window. Qt is imported only once it is known to start."""

from contextlib import closing
from pathlib import Path

from crowdgauge.cli import options
from crowdgauge.cli.counting import open_counter
from crowdgauge.ui.preflight import require_qt
from crowdgauge.venue.loading import cameras_from, venue_file
from crowdgauge.venue.model import CameraSettings
from crowdgauge_engine.backends import BackendName
from crowdgauge_engine.bundle import DEFAULT_MODEL
from crowdgauge_engine.counter import Counter


def demo(
    model: options.Model = DEFAULT_MODEL,
    scale: options.Scale = None,
    backend: options.Backend = BackendName.AUTO,
) -> None:
    """Open the window on a simulated venue, counted by the real model."""
    from crowdgauge.venue.demo import demo_camera

    _open(open_counter(model, backend, scale, live=True), [demo_camera()])


def watch(
    sources: options.Sources,
    log: options.Log = None,
    model: options.Model = DEFAULT_MODEL,
    scale: options.Scale = None,
    backend: options.Backend = BackendName.AUTO,
) -> None:
    """Open the window on cameras or video files."""
    cameras = cameras_from(sources)
    _open(open_counter(model, backend, scale, live=True), cameras, log, venue_file(sources))


def reopen() -> None:
    _open(open_counter(DEFAULT_MODEL, BackendName.AUTO, None, live=True), [])


def _open(
    opened: closing[Counter],
    cameras: list[CameraSettings],
    log: Path | None = None,
    venue: Path | None = None,
) -> None:
    with opened as counter:
        require_qt()
        from crowdgauge.ui.application import run

        run(counter, cameras, log, venue)
