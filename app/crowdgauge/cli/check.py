"""`crowdgauge check`."""

import sys
import time
from contextlib import closing

import typer

from crowdgauge.cli import options
from crowdgauge.cli.counting import open_models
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
