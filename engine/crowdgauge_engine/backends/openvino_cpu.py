"""The CPU back end."""

from collections.abc import Sequence

import numpy as np
import openvino as ov
from numpy.typing import NDArray

from crowdgauge_engine.backends.interface import NotOurNetwork
from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.frames import Frame


class OpenVinoBackend:
    """Runs the bundle's INT8 form if it has one; otherwise BF16 or FP32, as the processor allows."""

    def __init__(self, bundle: Bundle) -> None:
        core = ov.Core()
        try:
            network = core.read_model(*(bundle.int8_ir or (bundle.network_onnx,)))
            # Pinned threads cannot step aside for the decoders and the window on a small machine.
            settings = {"PERFORMANCE_HINT": "LATENCY", "ENABLE_CPU_PINNING": False}
            compiled = core.compile_model(network, "CPU", settings)
            compiled.input("frames_bgr"), compiled.output("density")
        except RuntimeError:
            raise NotOurNetwork from None
        self._request = compiled.create_infer_request()
        floating = compiled.get_property("INFERENCE_PRECISION_HINT").get_type_name()
        precision = "INT8" if bundle.int8_ir else {"bf16": "BF16", "f16": "FP16"}.get(floating, "FP32")
        self.description = f"OpenVINO CPU {precision}"

    def infer(self, frames_bgr: Sequence[Frame]) -> list[NDArray[np.float32]]:
        return [self._request.infer(frame[None], share_inputs=True)["density"][0, 0] for frame in frames_bgr]
