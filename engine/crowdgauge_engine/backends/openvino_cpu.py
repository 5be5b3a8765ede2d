"""The CPU back end."""

from collections.abc import Sequence

import openvino as ov

from crowdgauge_engine.backends.interface import INPUT, OUTPUT, Backend, Cells, NotOurNetwork
from crowdgauge_engine.backends.openvino_int8 import round_inputs
from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.frames import Frame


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
            network = core.read_model(*(int8_ir or (bundle.network_onnx,)))
            if int8_ranges:
                round_inputs(network, int8_ranges)
            compiled = core.compile_model(network, "CPU", settings)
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


def processor_name() -> str:
    return str(ov.Core().get_property("CPU", "FULL_DEVICE_NAME")).strip()
