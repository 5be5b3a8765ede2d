"""Builds an engine. It uses only what TensorRT 10 and 11 have in common."""

from collections.abc import Callable
from importlib import import_module

import tensorrt as trt

from crowdgauge_engine.backends.interface import INPUT, BackendFailed
from crowdgauge_engine.backends.profiles import Profile

_FIRST_WITH_PLUGINS = (10, 9)


class Errors(trt.ILogger):  # type: ignore[misc]
    """TensorRT's calls just return None or False. Why, it tells only its logger."""

    def __init__(self) -> None:
        trt.ILogger.__init__(self)
        self._first: str | None = None

    def log(self, severity: trt.ILogger.Severity, message: str) -> None:
        if int(severity) <= int(trt.ILogger.Severity.ERROR):
            self._first = self._first or message

    def forget(self) -> None:
        self._first = None

    def failure(self, doing: str) -> BackendFailed:
        return BackendFailed(f"TensorRT could not {doing} ({self._first or 'it gave no reason'})")


ERRORS = Errors()
"""TensorRT keeps the first logger that it is given for the life of the process."""


class _Progress(trt.IProgressMonitor):  # type: ignore[misc]
    """Turns nested phases into one share, which never goes back."""

    def __init__(self, on_progress: Callable[[float], None]) -> None:
        trt.IProgressMonitor.__init__(self)
        self._on_progress, self._share = on_progress, 0.0
        self._phases: dict[str, list[int]] = {}

    def phase_start(self, phase_name: str, parent_phase: str | None, num_steps: int) -> None:
        self._phases[phase_name] = [0, max(num_steps, 1)]

    def step_complete(self, phase_name: str, step: int) -> bool:
        if phase_name in self._phases:
            self._phases[phase_name][0] = step + 1
        share = 0.0
        for done, steps in reversed(list(self._phases.values())):
            share = min((done + share) / steps, 1)
        self._share = max(self._share, share)
        self._on_progress(self._share)
        return True

    def phase_finish(self, phase_name: str) -> None:
        self._phases.pop(phase_name, None)


def register_plugin() -> None:
    if tuple(int(part) for part in trt.__version__.split(".")[:2]) < _FIRST_WITH_PLUGINS:
        raise BackendFailed(f"it needs TensorRT 10.9 or later, and this is {trt.__version__}")
    import_module("crowdgauge_engine.backends.tensorrt_gpu.plugin")


def build_plan(graph_onnx: bytes, profile: Profile, on_progress: Callable[[float], None]) -> bytes:
    ERRORS.forget()
    builder = trt.Builder(ERRORS)
    network = builder.create_network(1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
    parser = trt.OnnxParser(network, ERRORS)
    if not parser.parse(graph_onnx):
        raise BackendFailed(f"TensorRT could not read the network ({parser.get_error(0).desc()})")
    shapes = builder.create_optimization_profile()
    shapes.set_shape(INPUT, *profile.shapes())
    config = builder.create_builder_config()
    config.add_optimization_profile(shapes)
    progress = _Progress(on_progress)  # Named, so that it outlives the build.
    config.progress_monitor = progress
    plan = builder.build_serialized_network(network, config)
    if plan is None:
        raise ERRORS.failure("build the engine")
    return bytes(plan)
