"""Before and after an event: `crowdgauge check` and `crowdgauge report`."""

import sys
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from crowdgauge.cli import options
from crowdgauge.cli.counting import open_models
from crowdgauge.history.archive import Span, open_archive
from crowdgauge.history.export import export_alarms, export_minutes
from crowdgauge.history.report import write_report
from crowdgauge.outputs.sending import Outputs
from crowdgauge.presenting import readiness
from crowdgauge.readings import Status
from crowdgauge.records.log_folder import default_folder
from crowdgauge.sight.moved_camera import TIME_TO_TELL_S
from crowdgauge.station.station import Station
from crowdgauge.ui.preflight import sound_output
from crowdgauge.venue.loading import venue_from
from crowdgauge_engine.backends import BackendName
from crowdgauge_engine.bundle import AUTO_MODEL
from crowdgauge_engine.errors import UserError

_WATCH_S, _LINKS_S, _PATIENCE_S = 2.5, 3, 40


def check(
    sources: options.Sources,
    log: options.Log = None,
    model: options.Model = AUTO_MODEL,
    scale: options.Scale = None,
    backend: options.Backend = BackendName.AUTO,
) -> None:
    """Try each camera, the model, the disk and the sound. Exit 0 if all is ready."""
    venue, sound = venue_from(sources), readiness.sound_finding(sound_output(), needed=False)
    with (
        open_models(model, backend, scale, live=False) as (counter, careful),
        closing(Station(counter, 0.1, careful=careful)) as station,
        closing(Outputs(station, None)),
    ):
        print("Watching the cameras for a few seconds.", file=sys.stderr)
        station.watch(venue)
        until_s = time.monotonic() + _PATIENCE_S
        while time.monotonic() < until_s and any(
            view.readings[0].status is Status.CONNECTING for view in station.snapshot().views
        ):
            time.sleep(0.1)
        until_s = time.monotonic() + (
            TIME_TO_TELL_S if any(each.landmarks for each in venue.cameras) else _WATCH_S
        )
        until_s += _LINKS_S if venue.mqtt else 0
        found, turned = readiness.findings(station, log or default_folder()), station.snapshot()
        # A replay that ends meanwhile is judged as it was while it played.
        while time.monotonic() < until_s and not any(view.feed.finished for view in station.snapshot().views):
            found = readiness.findings(station, log or default_folder())
            time.sleep(0.25)
    found += readiness.sideways_findings(turned)
    for each in [*found, sound]:
        print(f"{each.verdict.upper():5}  {each.subject}: {each.text}")
    faults = sum(each.verdict is readiness.Verdict.FAULT for each in found)
    print(f"Not ready: {faults} to mend." if faults else "Ready.")
    raise typer.Exit(int(faults > 0))


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A log folder.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The HTML file to write.")],
    start: Annotated[
        str | None, typer.Option("--from", metavar="TIME", show_default="the first reading")
    ] = None,
    end: Annotated[str | None, typer.Option("--to", metavar="TIME", show_default="the last")] = None,
    event: Annotated[str, typer.Option(metavar="NAME", help="The event's name.")] = "",
    venue: Annotated[str, typer.Option(metavar="NAME", show_default="the venue file's")] = "",
    minutes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write each minute as CSV.")
    ] = None,
    alarms: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the alarms as CSV.")] = None,
) -> None:
    """Write the report of an event. A TIME is such as "2027-03-01 19:30", local unless it has an offset."""
    if out.suffix.lower() in (".sqlite", ".csv", ".toml"):
        raise UserError(f"--out names the HTML file to write, and {out} would be overwritten.")
    if any(each and each.suffix.lower() != ".csv" for each in (minutes, alarms)):
        raise UserError("--minutes and --alarms name files that end in .csv.")
    with open_archive(folder) as archive:
        span = archive.span
        if span and (start or end):
            span = Span(
                _unix_s(start, "--from") if start else span.start_s,
                _unix_s(end, "--to") if end else span.end_s,
            )
        write_report(archive, span, out, event, venue)
        for path, export in ((minutes, export_minutes), (alarms, export_alarms)):
            if path and span:
                export(archive, span, path)
    print(out)


def _unix_s(text: str, option: str) -> int:
    try:
        return int(datetime.fromisoformat(text).timestamp())
    except (ValueError, OverflowError):
        raise UserError(f'{option} is a time such as "2027-03-01 19:30".') from None
