"""The commands that open the window. Qt is imported only once it is known to start."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated

import typer

from crowdgauge.cli import options
from crowdgauge.cli.counting import open_models
from crowdgauge.history.archive import open_archive
from crowdgauge.records.log_folder import default_folder
from crowdgauge.service import journal
from crowdgauge.service.open_venue import OpenVenue
from crowdgauge.ui.preflight import require_qt
from crowdgauge.venue.loading import venue_file, venue_from
from crowdgauge.venue.saving import VenueFile
from crowdgauge_engine.backends import BackendName
from crowdgauge_engine.bundle import AUTO_MODEL
from crowdgauge_engine.counter import Counter


def demo(
    log: options.Log = None,
    model: options.Model = AUTO_MODEL,
    scale: options.Scale = None,
    backend: options.Backend = BackendName.AUTO,
) -> None:
    """Open the window on a drill: a simulated venue with a surge, counted by the real model."""
    _open(open_models(model, backend, scale), log, lambda editing: editing.open_drill())


def watch(
    sources: options.Sources,
    log: options.Log = None,
    model: options.Model = AUTO_MODEL,
    scale: options.Scale = None,
    backend: options.Backend = BackendName.AUTO,
) -> None:
    """Open the window on cameras or video files."""
    path = venue_file(sources)
    opened = VenueFile(path) if path else venue_from(sources)
    _open(open_models(model, backend, scale), log, lambda editing: editing.open(opened))


def history(
    folder: Annotated[Path | None, typer.Argument(metavar="DIR", show_default="your data folder")] = None,
) -> None:
    """Open a log folder's history, read-only, also while another Crowdgauge records to it."""
    folder = folder or default_folder()
    with open_archive(folder):
        require_qt()
    from crowdgauge.ui.application import run_history

    run_history(folder)


def reopen() -> None:
    _open(open_models(AUTO_MODEL, BackendName.AUTO, None), None, None)


def _open(
    opened: AbstractContextManager[tuple[Counter, Counter]],
    log: Path | None,
    start: Callable[[OpenVenue], None] | None,
) -> None:
    for to_stderr in logging.root.handlers:  # The window shows all that, and the diagnostics keep it.
        to_stderr.addFilter(lambda line: line.name != journal.__name__)
    with opened as counters:
        require_qt()
        from crowdgauge.ui.application import run

        run(*counters, log, start)
