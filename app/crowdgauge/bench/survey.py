"""Every back end that runs here, on every model, beside the baselines."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

from crowdgauge.bench.baselines import EagerVgg19, OnnxRuntime
from crowdgauge.bench.timing import Timing, sample_video, time_counting
from crowdgauge_engine.backends import ENGINES
from crowdgauge_engine.backends.candidates import Candidate, has_nvidia_driver
from crowdgauge_engine.backends.interface import Backend, BackendFailed, Building
from crowdgauge_engine.backends.openvino_cpu import OpenVinoBackend, processor_name
from crowdgauge_engine.backends.supervisor import Supervisor
from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.counter import Counter, CountError
from crowdgauge_engine.frames import resize

SIZES = {"720p": (1280, 720), "1080p": (1920, 1080)}
VGG19 = "VGG-19"
CAMERA_FPS, COUNTS_PER_S = 15, 2
SPARE_SHARE = 0.25
"""Of the machine, left for the window, the record and the bad moments."""


@dataclass(frozen=True)
class Result:
    model: str
    backend: str
    baseline: bool
    size: str
    working_wh: tuple[int, int]
    timing: Timing


@dataclass(frozen=True)
class Capacity:
    cameras: int
    model: str
    backend: str


@dataclass
class Survey:
    processor: str
    cores: int
    decode_ms: float
    results: list[Result] = field(default_factory=list)
    unavailable: dict[str, str] = field(default_factory=dict)
    capacity: Capacity | None = None


def cameras_carried(frames_per_s: float, decode_s: float, cores: int) -> int:
    """As if decoding and counting took turns, which on a CPU they do. With a GPU that errs low."""
    return int((1 - SPARE_SHARE) / (CAMERA_FPS * decode_s / cores + COUNTS_PER_S / frames_per_s))


def survey(
    bundles: Sequence[Bundle], scale: float | None, duration_s: float, say: Callable[[str], None]
) -> Survey:
    frames_bgr, decode_s = sample_video()
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    found = Survey(processor_name(), cores, round(1000 * decode_s, 2))
    for bundle, model, name, baseline, start in _contestants(bundles, scale, Building(on_progress=say)):
        try:
            with closing(Counter(bundle.card, start(), scale)) as counter:
                for size, size_wh in SIZES.items():
                    say(f"Timing {model} on {counter.backend.description} at {size}.")
                    timing = time_counting(
                        counter, [resize(each, size_wh) for each in frames_bgr], duration_s
                    )
                    working_wh = bundle.card.working_sizes.fit(size_wh, scale)
                    found.results.append(
                        Result(model, counter.backend.description, baseline, size, working_wh, timing)
                    )
        except (BackendFailed, CountError) as error:
            found.unavailable[name] = str(error).removeprefix(f"{name}: ")
    ours = (
        each
        for each in found.results
        if not each.baseline and each.model == bundles[0].card.name and each.size == "720p"
    )
    best = max(ours, key=lambda each: each.timing.frames_per_s)
    found.capacity = Capacity(
        cameras_carried(best.timing.frames_per_s, decode_s, cores), best.model, best.backend
    )
    return found


def _contestants(
    bundles: Sequence[Bundle], scale: float | None, building: Building
) -> Iterator[tuple[Bundle, str, str, bool, Callable[[], Backend]]]:
    def alone(bundle: Bundle, candidate: Candidate) -> Backend:
        supervisor = Supervisor(bundle, [candidate], None, building)
        supervisor.expect(
            {bundle.card.working_sizes.fit(each, scale) for each in SIZES.values()}, cameras=True
        )
        supervisor.wait()
        return supervisor

    for bundle in bundles:
        model = bundle.card.name
        yield bundle, model, "OpenVINO", False, partial(OpenVinoBackend, bundle)
        for candidate in (*ENGINES, Candidate.TORCH):
            yield bundle, model, str(candidate), False, partial(alone, bundle, candidate)
        yield bundle, model, "ONNX Runtime", True, partial(OnnxRuntime, bundle)
    for on_gpu in (False, True) if has_nvidia_driver() else (False,):
        yield (
            bundles[0],
            VGG19,
            f"{VGG19} on the {'GPU' if on_gpu else 'CPU'}",
            True,
            partial(EagerVgg19, on_gpu),
        )
