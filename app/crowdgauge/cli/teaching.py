"""`crowdgauge collect` and `crowdgauge finetune`."""

import json
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from crowdgauge.capture.recording import video_frames
from crowdgauge.capture.shape import Shape
from crowdgauge.capture.source import Kind
from crowdgauge.cli import options
from crowdgauge.cli.counting import open_counter
from crowdgauge.counting.collecting import LiveCollector
from crowdgauge.sight.dead_pictures import Thumbnail
from crowdgauge.station.station import Station
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.loading import venue_from
from crowdgauge.venue.model import Venue
from crowdgauge_engine.backends import BackendName
from crowdgauge_engine.bundle import DEFAULT_MODEL, SUFFIX, load_bundle, shipped_models
from crowdgauge_engine.counter import Counter, require_scale
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.files import require_writable
from crowdgauge_engine.frames import Frame
from crowdgauge_training import accuracy_report
from crowdgauge_training.command import BoxesAreHeads, require_training_packages
from crowdgauge_training.tuning import plan
from crowdgauge_training.tuning.collection import USUAL_FRAMES, FramePicker
from crowdgauge_training.tuning.job import planned

_LOOKS_PER_FRAME = 8


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def collect(
    source: Annotated[str, typer.Argument(metavar="SOURCE | VENUE.toml", help="A camera or a recording.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to add the frames to.")],
    frames: Annotated[int, typer.Option(min=1, max=plan.MAX_FRAMES)] = USUAL_FRAMES,
    duration: Annotated[
        float, typer.Option(metavar="SECONDS", help="How long to watch a live camera.")
    ] = 600,
    camera: Annotated[str | None, typer.Option(metavar="NAME", help="Which of a venue's cameras.")] = None,
    model: options.Model = DEFAULT_MODEL,
    backend: options.Backend = BackendName.AUTO,
) -> None:
    """Pick frames to label that differ in crowd, light and time. Ctrl+C keeps those picked so far."""
    chosen = venue_from([source]).chosen_camera(camera)
    out.mkdir(parents=True, exist_ok=True)
    require_writable(out / "frame")
    picker = FramePicker(frames)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with open_counter(model, backend, None) as counter, suppress(KeyboardInterrupt):
        if chosen.source.kind is Kind.FILE:
            path = Path(chosen.source.address.get_secret_value())
            for seconds, frame_bgr in _samples(path, chosen.link.shape, _LOOKS_PER_FRAME * frames):
                if not Thumbnail(frame_bgr).unusable():
                    frame_bgr = chosen.masked(frame_bgr)
                    picker.offer(
                        frame_bgr, counter.density(frame_bgr).count, seconds, f"{path.stem}-{seconds:09.2f}s"
                    )
        else:
            _watch(chosen, counter, LiveCollector(picker), duration)
    if not len(picker):
        raise UserError(f"{chosen.name} gave no picture that could be counted.")
    picker.save(out)
    print(f"{picker} are in {out}.")


def _samples(path: Path, shape: Shape, about: int) -> Iterator[tuple[float, Frame]]:
    """A second apart where the file does not say how long it is. One that breaks off gives what it had."""
    from crowdgauge.capture.containers import facts_of

    try:
        frames = video_frames(path, (facts_of(path).duration_s or about) / about, shape)
        yield from ((each.captured_s, each.frame_bgr) for each in frames if not each.damaged)
    except UserError as error:
        _say(str(error))


def _watch(camera: CameraSettings, counter: Counter, collector: LiveCollector, duration_s: float) -> None:
    _say(f"Watching {camera.name} for {duration_s:g} s.")
    with closing(Station(counter, frame_every_s=0.5)) as station:
        station.watch(Venue(version=1, camera=(camera,)))
        until_s, told = time.monotonic() + duration_s, None
        while time.monotonic() < until_s and not (view := station.snapshot().views[0]).feed.finished:
            collector.look(view)
            if view.unknown and view.unknown != told:
                _say((told := view.unknown).reason)
            time.sleep(0.1)


def finetune(
    data: options.Labels,
    out: Annotated[Path, typer.Option(metavar="MODEL", help=f"The {SUFFIX} file to write.")],
    as_json: options.Json = False,
    boxes_are_heads: BoxesAreHeads = False,
    teacher: Annotated[
        str | None,
        typer.Option(metavar="NAME|PATH", help="A model that labels the frames which have no labels."),
    ] = None,
    model: Annotated[str, typer.Option(metavar="NAME|PATH", help="The model to start from.")] = DEFAULT_MODEL,
    scale: Annotated[
        float | None, typer.Option(help="The working scale.", show_default="the best of 1, 1.5 and 2")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="NAME|PATH", help="The model to beat.", show_default="--model")
    ] = None,
    against_scale: Annotated[float | None, typer.Option(help="Its scale.", show_default="its card's")] = None,
    steps: Annotated[int | None, typer.Option(min=1, show_default="a few minutes' worth")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    print_steps: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Teach a model one camera from about 20 frames, and say whether that helped."""
    for each in (scale, against_scale):
        require_scale(each)
    if out.exists():
        load_bundle(out)  # Anything but a model is not ours to replace.
    if out.resolve() in {
        Path(each).resolve()
        for each in (model, against or model, teacher or model, *map(str, shipped_models().values()))
    }:
        raise UserError(f"{out} is needed to go back to: give the new model another name.")
    parent = load_bundle(model)
    rival = replace(Counter.on_cpu(load_bundle(against) if against else parent), scale=against_scale)
    require_training_packages()
    out.parent.mkdir(parents=True, exist_ok=True)
    require_writable(out)
    job = planned(
        data, parent, rival, load_bundle(teacher) if teacher else None, scale, _say, boxes_are_heads
    )

    from crowdgauge_training.tuning.run import run

    def on_steps(step: int, of: int, loss: float) -> None:
        if print_steps:
            print(json.dumps([step, of, loss]), flush=True)
        else:
            _say(f"Step {step}/{of}: loss {loss:.3f}")

    verdict = run(job, steps, seed, out, _say, on_steps)
    report = out.with_name(f"{out.name}.html")
    accuracy_report.write_html(verdict, report)
    _say(f"The model is {out}, and its report {report}.")
    print(verdict.model_dump_json() if as_json else accuracy_report.as_text(verdict))
