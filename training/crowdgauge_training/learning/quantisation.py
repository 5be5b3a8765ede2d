"""The INT8 form of a network, for CPUs."""

import contextlib
import io
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import nncf
import openvino as ov

from crowdgauge_engine.frames import Frame


def _fusion_and_after(network: ov.Model) -> list[str]:
    """These stay in floating point: a rounded density loses sparse people and caps the densest crowd."""
    operations = network.get_ordered_ops()
    last_conv = [each for each in operations if each.get_type_name() == "Convolution"][-1]
    names: list[str] = []
    for operation in operations:
        feeders = [source.get_node().get_friendly_name() for source in operation.input_values()]
        if operation is last_conv or operation.get_type_name() == "Sigmoid" or set(feeders) & set(names):
            names.append(operation.get_friendly_name())
    return names


def to_int8(network_onnx: bytes, calibration_bgr: Sequence[Frame]) -> tuple[bytes, bytes]:
    nncf.disable_logging()
    # Unlike read_model, this folds BatchNorm, which would otherwise be rounded before and after.
    network = ov.convert_model(io.BytesIO(network_onnx))
    with contextlib.redirect_stdout(sys.stderr):
        quantised = nncf.quantize(
            network,
            nncf.Dataset([frame_bgr[None] for frame_bgr in calibration_bgr]),
            subset_size=len(calibration_bgr),
            ignored_scope=nncf.IgnoredScope(names=_fusion_and_after(network)),
            preset=nncf.QuantizationPreset.MIXED,
            advanced_parameters=nncf.AdvancedQuantizationParameters(
                # Processors without VNNI saturate on full-range weights, and would count differently.
                overflow_fix=nncf.OverflowFix.ENABLE,
                # On this network it more than doubles the change of the counts.
                disable_bias_correction=True,
            ),
        )
    with tempfile.TemporaryDirectory() as folder:
        xml = Path(folder, "int8.xml")
        ov.save_model(quantised, xml, compress_to_fp16=False)
        return xml.read_bytes(), xml.with_suffix(".bin").read_bytes()
