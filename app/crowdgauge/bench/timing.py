"""Times the station's own steps, from a decoded frame to the counts of its zones."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from itertools import cycle, islice

import cv2
import numpy as np

from crowdgauge.capture.source import parse_source
from crowdgauge.capture.wire import CapturedFrame
from crowdgauge.counting.camera_counting import CameraCounting
from crowdgauge.counting.models import Models
from crowdgauge.counting.prepared import Prepared
from crowdgauge.readings import Origin
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.shapes import Zone
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.frames import Frame

STAGES = ("health", "resize", "network", "zones")
END_TO_END = "end_to_end"
_FEWEST_FRAMES = 3
_ZONES = tuple(
    Zone(name=f"{x}, {y}", polygon=((x, y), (x + 0.5, y), (x + 0.5, y + 0.5), (x, y + 0.5)))
    for x in (0.0, 0.5)
    for y in (0.0, 0.5)
)
_CAMERA = CameraSettings(name="never opened", source=parse_source("0"), zone=_ZONES)


@dataclass(frozen=True)
class Spread:
    median: float
    p99: float


@dataclass(frozen=True)
class Timing:
    frames: int
    ms: dict[str, Spread]
    """For each stage, and end to end."""
    outside_network: float
    """The share of a frame's time."""
    frames_per_s: float
    """In batches, where the back end takes them."""


def sample_video() -> tuple[list[Frame], float]:
    """A second of 720p H.264, and the seconds of one core that it takes to decode a frame of it."""
    path = str(resources.files("crowdgauge_assets") / "sample.mp4")
    capture = cv2.VideoCapture(path, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    start_s, frames_bgr = time.process_time(), []
    while (read := capture.read())[0]:
        frames_bgr.append(read[1])
    return frames_bgr, (time.process_time() - start_s) / len(frames_bgr)


def _count(counter: Counter, frames_bgr: Sequence[Frame], cameras: Sequence[CameraCounting]) -> list[float]:
    """The clock before the first stage and after each."""
    marks = [time.perf_counter()]
    frames = [CapturedFrame(frame_bgr, marks[0]) for frame_bgr in frames_bgr]
    thumbnails = [camera.thumbnail(frame) for camera, frame in zip(cameras, frames, strict=True)]
    marks.append(time.perf_counter())
    working = [counter.at_working_size(frame_bgr) for frame_bgr in frames_bgr]
    marks.append(time.perf_counter())
    maps = counter.infer(working)
    marks.append(time.perf_counter())
    for camera, frame, (thumbnail, _), working_bgr, cells in zip(
        cameras, frames, thumbnails, working, maps, strict=True
    ):
        camera.judge(frame, Origin.REPLAY, Prepared(thumbnail, working_bgr), cells, Models(counter))
    return [*marks, time.perf_counter()]


def _repeat(counter: Counter, frames_bgr: Sequence[Frame], at_once: int, duration_s: float) -> np.ndarray:
    # With a scale of its own, a camera searches for none.
    settings = _CAMERA.changed(scale=counter.scale or counter.card.working_sizes.scale)
    frames, cameras = cycle(frames_bgr), [CameraCounting(settings) for _ in range(at_once)]
    _count(counter, list(islice(frames, at_once)), cameras)
    runs: list[list[float]] = []
    while len(runs) < _FEWEST_FRAMES or runs[-1][-1] - runs[0][0] < duration_s:
        runs.append(_count(counter, list(islice(frames, at_once)), cameras))
    return np.diff(runs)


def time_counting(counter: Counter, frames_bgr: Sequence[Frame], duration_s: float) -> Timing:
    stages_s = _repeat(counter, frames_bgr, 1, duration_s)
    columns = dict(zip(STAGES, stages_s.T, strict=True)) | {END_TO_END: stages_s.sum(axis=1)}
    at_once = counter.backend.frames_at_once
    batches_s = _repeat(counter, frames_bgr, at_once, duration_s) if at_once > 1 else stages_s
    return Timing(
        frames=len(stages_s),
        ms={
            name: Spread(*np.percentile(1000 * took_s, [50, 99]).round(3).tolist())
            for name, took_s in columns.items()
        },
        outside_network=round(float(1 - columns["network"].sum() / stages_s.sum()), 4),
        frames_per_s=round(float(at_once * len(batches_s) / batches_s.sum()), 2),
    )
