"""`crowdgauge bench` and `crowdgauge build-engine`."""

import json
import re
import sys
import timeit
from contextlib import closing
from dataclasses import asdict
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table

from crowdgauge.bench import survey as bench_survey
from crowdgauge.bench.timing import END_TO_END, STAGES
from crowdgauge.capture.first_frames import first_feeds
from crowdgauge.cli import options
from crowdgauge.cli.counting import ProgressLines, careful_for_auto
from crowdgauge.venue.loading import venue_from
from crowdgauge_engine import MAX_FRAME_PIXELS
from crowdgauge_engine.backends import ENGINES
from crowdgauge_engine.backends.candidates import Candidate
from crowdgauge_engine.backends.interface import BackendFailed, Building
from crowdgauge_engine.backends.profiles import MAX_BATCH
from crowdgauge_engine.backends.supervisor import Supervisor
from crowdgauge_engine.backends.trial import built_in_frame
from crowdgauge_engine.bundle import AUTO_MODEL, DEFAULT_MODEL, Bundle, load_bundle, shipped_models
from crowdgauge_engine.counter import require_scale
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import TOO_LARGE, resize, size_wh

_TIMED_BATCHES = 10


def build_engine(
    sources: options.OptionalSources = None,
    size: Annotated[
        list[str] | None,
        typer.Option(metavar="WxH", help="A camera's frame size; may be repeated.", show_default="1920x1080"),
    ] = None,
    model: options.Model = AUTO_MODEL,
    scale: options.Scale = None,
) -> None:
    """Compile the model for this GPU and these cameras now, rather than on first use."""
    require_scale(scale)
    bundle = load_bundle(careful_for_auto(model))
    fit = bundle.card.working_sizes.fit
    sizes = [fit(_parse_size(text), scale) for text in size or ([] if sources else ["1920x1080"])]
    cameras = venue_from(sources or []).cameras
    try:
        supervisor = Supervisor(bundle, ENGINES, None, Building(on_progress=ProgressLines()))
    except BackendFailed as error:
        raise UserError(f"No engine can be built. {error}") from None
    with closing(supervisor):
        for camera, feed in zip(cameras, first_feeds([camera.link for camera in cameras]), strict=True):
            if feed.newest is None:
                raise UserError(f"{camera.name} sends no picture, so give its size with --size.")
            sizes.append(fit(size_wh(feed.newest.frame_bgr), camera.scale or scale))
        supervisor.expect(sizes, cameras=True)
        supervisor.wait()
        if supervisor.degraded:
            raise UserError(f"Not every engine could be built. {supervisor.note}")
        listed = ", ".join("{}×{}".format(*each) for each in dict.fromkeys(sizes))
        print(f"{bundle.card.name} is ready at {listed}: {supervisor.description}. {supervisor.note}".strip())
    for candidate in ENGINES:
        print(f"{candidate}: {_timed(bundle, candidate, sizes[0])}", file=sys.stderr)


def _timed(bundle: Bundle, candidate: Candidate, size_wh: tuple[int, int]) -> str:
    try:
        with closing(
            Supervisor(bundle, (candidate,), None, Building(on_progress=ProgressLines()))
        ) as supervisor:
            supervisor.expect([size_wh], cameras=True)
            supervisor.wait()
            frames_bgr = [resize(built_in_frame(), size_wh)] * MAX_BATCH
            fastest_s = min(
                timeit.repeat(lambda: supervisor.infer(frames_bgr), number=1, repeat=_TIMED_BATCHES)
            )
    except BackendFailed as error:
        return str(error)
    return f"{1000 * fastest_s / MAX_BATCH:.2f} ms a frame at {size_wh[0]}×{size_wh[1]}"


def _parse_size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"\s*([1-9]\d{1,4})\s*[xX×]\s*([1-9]\d{1,4})\s*", text)
    if not sides:
        raise UserError("--size is a width and a height in pixels, such as 1920x1080.")
    if int(sides[1]) * int(sides[2]) > MAX_FRAME_PIXELS:
        raise UserError(f"--size {text} is {TOO_LARGE}.")
    return int(sides[1]), int(sides[2])


def bench(
    as_json: options.Json = False,
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME|PATH", help="May be repeated.", show_default="every shipped one"),
    ] = None,
    scale: options.Scale = None,
    seconds: Annotated[float, typer.Option(min=0, max=600, help="How long each case is timed.")] = 5,
) -> None:
    """Measure how fast each back end counts here, and how many cameras this machine can carry."""
    require_scale(scale)
    bundles = [load_bundle(name) for name in model or dict.fromkeys([DEFAULT_MODEL, *shipped_models()])]
    found = bench_survey.survey(bundles, scale, seconds, ProgressLines())
    if as_json:
        print(json.dumps(asdict(found)))
    else:
        _print_survey(found)


def _print_survey(found: bench_survey.Survey) -> None:
    console = Console(markup=False, highlight=False, width=140)
    console.print(f"{found.processor}, {found.cores} cores. Milliseconds from a decoded frame: median / p99.")
    table = Table("Model", "Back end", "Camera", "Frames", *STAGES, "end to end", "a second", box=None)
    for result in found.results:
        spreads = (result.timing.ms[stage] for stage in (*STAGES, END_TO_END))
        figures = [f"{each.median:.1f} / {each.p99:.1f}" for each in spreads]
        table.add_row(
            result.model,
            result.backend,
            result.size,
            str(result.timing.frames),
            *figures,
            f"{result.timing.frames_per_s:.1f}",
        )
    console.print(table)
    for name, reason in found.unavailable.items():
        print(f"Not measured: {name}. {reason}")
    capacity = found.capacity
    assert capacity is not None
    at_720p = [each for each in found.results if each.size == "720p"]
    best = next(each for each in at_720p if (each.model, each.backend) == (capacity.model, capacity.backend))
    print(f"{best.model} on {best.backend}, at 720p:")
    for other in at_720p:
        if other.baseline and other.model in (best.model, bench_survey.VGG19):
            times = other.timing.ms[END_TO_END].median / best.timing.ms[END_TO_END].median
            print(f"  {times:.1f} times as fast as {other.model} in {other.backend}")
    print(f"  {best.timing.outside_network:.1%} of its time outside the network")
    print(
        f"With {found.decode_ms:.1f} ms of a core to decode a frame, and {bench_survey.SPARE_SHARE:.0%} "
        f"kept spare, this machine can carry {capacity.cameras} cameras of 720p at "
        f"{bench_survey.CAMERA_FPS} frames a second, each counted {bench_survey.COUNTS_PER_S} times a second."
    )
