"""The INT8 form of a network, for CPUs."""

import contextlib
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import nncf
import openvino as ov

from crowdgauge_engine.frames import Frame


def to_int8(network_onnx: bytes, calibration_bgr: Sequence[Frame]) -> tuple[bytes, bytes]:
    nncf.disable_logging()
    with contextlib.redirect_stdout(sys.stderr):
        quantised = nncf.quantize(
            ov.Core().read_model(network_onnx),
            nncf.Dataset([frame_bgr[None] for frame_bgr in calibration_bgr]),
            subset_size=len(calibration_bgr),
            preset=nncf.QuantizationPreset.MIXED,
            # Processors without VNNI saturate on full-range weights, and would count differently.
            advanced_parameters=nncf.AdvancedQuantizationParameters(overflow_fix=nncf.OverflowFix.ENABLE),
        )
    with tempfile.TemporaryDirectory() as folder:
        xml = Path(folder, "int8.xml")
        ov.save_model(quantised, xml, compress_to_fp16=False)
        return xml.read_bytes(), xml.with_suffix(".bin").read_bytes()
