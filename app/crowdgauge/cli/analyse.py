"""`crowdgauge analyse`."""

import os
import signal
import sys
import time
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from crowdgauge.capture.source import parse_source
from crowdgauge.cli import options
from crowdgauge.cli.counting import open_models
from crowdgauge.clock import duration_text
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.loading import camera_for, load_venue
from crowdgauge.venue.model import EMPTY_VENUE, Venue
from crowdgauge_engine.backends import BackendName
from crowdgauge_engine.bundle import AUTO_MODEL
from crowdgauge_engine.errors import UserError

_NICENESS = 15
"""So that live cameras on this computer keep their pace."""


def analyse(
    videos: Annotated[
        list[Path], typer.Argument(metavar="VIDEO…", help="One camera's recording, in one piece or several.")
    ],
    log: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the record and the CSV log.")],
    venue: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The venue file whose camera made it.")
    ] = None,
    camera: Annotated[str | None, typer.Option(metavar="NAME", help="Which of that venue's cameras.")] = None,
    start: Annotated[
        str | None,
        typer.Option(
            metavar="TIME", help='Such as "2027-03-01 19:30:05".', show_default="by its metadata or name"
        ),
    ] = None,
    video: Annotated[
        Path | None, typer.Option(metavar="OUT.mp4", help="Also write an annotated video.")
    ] = None,
    privacy: Annotated[bool, typer.Option("--privacy", help="Blur the people in that video.")] = False,
    model: options.Model = AUTO_MODEL,
    scale: options.Scale = None,
    backend: options.Backend = BackendName.AUTO,
    print_progress: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Monitor a recording as fast as it can be counted, at its true time. Nothing is sent anywhere."""
    from crowdgauge.analysis import clip, run
    from crowdgauge.analysis.findings import Findings
    from crowdgauge.analysis.pieces import StartUnknown, dated

    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    run.require_unused(log)
    try:
        pieces = dated(videos, start, _say)
    except StartUnknown as error:
        if not (sys.stdin and sys.stdin.isatty()):
            raise UserError(f'{error} Add --start "2027-03-01 19:30:05".') from None
        pieces = dated(videos, typer.prompt(f"{error} When did it start", err=True), _say)
    settings, chosen = _camera(venue, camera, pieces[0].path)
    if video:
        log.mkdir(parents=True, exist_ok=True)
        clip.require_clip_path(video, videos)
    _say("\n".join(map(str, pieces)))
    faults: list[str] = []
    with open_models(chosen.model or model, backend, scale, live=False) as models:
        _follow(
            "Analysing", run.analyse(pieces, settings, chosen, models, log, faults.append), print_progress
        )
    if video:
        with closing(Findings(log, pieces, chosen)) as findings:
            writing = clip.write_clip(findings, pieces[0].start_s, pieces[-1].end_s, video, private=privacy)
            _follow("Writing the video", writing, print_progress)
    for fault in faults:
        _say(fault)
    print(log)
    raise typer.Exit(int(bool(faults)))


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _camera(path: Path | None, name: str | None, video: Path) -> tuple[Venue, CameraSettings]:
    if path is None:
        if name:
            raise UserError("--camera names a camera of the --venue file.")
        return EMPTY_VENUE, camera_for(parse_source(str(video)))
    venue = load_venue(path)
    return venue, venue.chosen_camera(name)


def _follow(task: str, shares: Generator[float, None, None], for_window: bool) -> None:
    started_s = shown_s = time.monotonic()
    with closing(shares):
        for share in shares:
            if (now_s := time.monotonic()) - shown_s > (0.3 if for_window else 5) and share > 0:
                shown_s, left = now_s, duration_text((now_s - started_s) * (1 - share) / share)
                print(
                    f"{task}: {share:.0%}, about {left} left",
                    file=sys.stdout if for_window else sys.stderr,
                    flush=True,
                )
