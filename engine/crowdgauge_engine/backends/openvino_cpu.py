"""The CPU back end."""

import hashlib
import io
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress

import openvino as ov

from crowdgauge_engine.backends.interface import INPUT, OUTPUT, Backend, Cells, NotOurNetwork
from crowdgauge_engine.backends.openvino_int8 import round_inputs
from crowdgauge_engine.backends.sealed import SealedFile
from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import Frame

_MOST_CACHED = 4


class OpenVinoBackend(Backend):
    """Runs the bundle's INT8 form if it has one; otherwise BF16 or FP32, as the processor allows."""

    def __init__(self, bundle: Bundle, *, exact: bool = False) -> None:
        """`exact` is FP32 throughout, to compare others with."""
        core = ov.Core()
        int8_ir, int8_ranges = (None, None) if exact else (bundle.int8_ir, bundle.int8_ranges)
        # Pinned threads cannot step aside for the decoders and the window on a small machine.
        settings = {"PERFORMANCE_HINT": "LATENCY", "ENABLE_CPU_PINNING": False}
        settings["DYNAMIC_QUANTIZATION_GROUP_SIZE"] = 0  # Nothing is rounded but what has been measured.
        if exact:
            settings["INFERENCE_PRECISION_HINT"] = "f32"
        try:
            if int8_ranges:
                compiled = _transformer(core, bundle.network_onnx, int8_ranges, settings)
            else:
                compiled = core.compile_model(
                    core.read_model(*(int8_ir or (bundle.network_onnx,))), "CPU", settings
                )
            compiled.input(INPUT), compiled.output(OUTPUT)
        except (RuntimeError, KeyError, ArithmeticError):
            raise NotOurNetwork from None
        self._request = compiled.create_infer_request()
        floating = compiled.get_property("INFERENCE_PRECISION_HINT").get_type_name()
        precision = (
            "INT8" if int8_ir or int8_ranges else {"bf16": "BF16", "f16": "FP16"}.get(floating, "FP32")
        )
        self.description = f"OpenVINO CPU {precision}"

    def infer(self, frames_bgr: Sequence[Frame]) -> list[Cells]:
        return [self._request.infer(frame[None], share_inputs=True)[OUTPUT][0, 0] for frame in frames_bgr]


def _transformer(
    core: ov.Core, onnx: bytes, ranges: Mapping[str, tuple[float, float]], settings: Mapping[str, object]
) -> ov.CompiledModel:
    """Compiling it takes longer than counting a photo, so the last few are kept."""
    processor = [core.get_property("CPU", each) for each in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
    made_from = (
        hashlib.sha256(onnx).hexdigest(),
        ranges,
        settings,
        ov.get_version(),
        processor,
        os.cpu_count(),
    )
    cached = SealedFile("network", *made_from)
    with suppress(RuntimeError):
        if kept := cached.read():
            return core.import_model(io.BytesIO(kept), "CPU", settings)
    round_inputs(network := core.read_model(onnx), ranges)
    compiled = core.compile_model(network, "CPU", settings)
    with suppress(OSError, UserError, RuntimeError):
        cached.write(compiled.export_model().getvalue())
        for old in sorted(cached.path.parent.glob("*.network"), key=lambda each: each.stat().st_mtime)[
            :-_MOST_CACHED
        ]:
            old.unlink()
    return compiled


def processor_name() -> str:
    return str(ov.Core().get_property("CPU", "FULL_DEVICE_NAME")).strip()
