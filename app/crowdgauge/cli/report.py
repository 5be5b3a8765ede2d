"""`crowdgauge report`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from crowdgauge.history.archive import Span, open_archive
from crowdgauge.history.export import export_alarms, export_minutes
from crowdgauge.history.report import write_report
from crowdgauge_engine.errors import UserError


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
