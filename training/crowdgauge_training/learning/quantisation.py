"""The INT8 form of a network, for CPUs."""

import contextlib
import io
import sys
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path

import nncf
import numpy as np
import openvino as ov
from numpy.typing import NDArray

from crowdgauge_engine.backends.openvino_int8 import matrix_products
from crowdgauge_engine.frames import Frame

_LARGEST_WEIGHT = 127 / 2
"""In steps. NNCF halves the range, for the sake of processors without VNNI."""
_COARSEST_STEP = 0.35
"""Of an input's typical size. One with a few huge values stays in floating point."""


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


def balanced_rounding(kernel: NDArray[np.float32]) -> NDArray[np.float32]:
    """On the grid that NNCF will use, but so that the rounding errors of each filter add up to nothing.

    A convolution's inputs are positive and alike from pixel to pixel, so errors that do not cancel shift all
    its outputs one way, and the count with them. Weights that are near a tie are rounded the other way.
    """
    step = np.maximum(np.abs(kernel).max(axis=(1, 2, 3), keepdims=True), 1e-12) / _LARGEST_WEIGHT
    exact = kernel / step
    rounded = exact.round()
    for shape in ((*kernel.shape[:2], -1), (len(kernel), -1)):
        errors = (exact - rounded).reshape(shape)
        short = errors.sum(axis=-1, keepdims=True).round()
        rank = (-errors * np.sign(short)).argsort(axis=-1).argsort(axis=-1)
        rounded += (np.sign(short) * (rank < np.abs(short))).reshape(kernel.shape)
    largest = np.abs(exact) > _LARGEST_WEIGHT - 1e-3  # From which NNCF finds the grid again.
    return np.asarray(
        np.where(largest, exact, rounded).clip(-_LARGEST_WEIGHT, _LARGEST_WEIGHT) * step, np.float32
    )


def _round_weights(network: ov.Model, spared: Collection[str]) -> None:
    for operation in network.get_ordered_ops():
        if operation.get_type_name() == "Convolution" and operation.get_friendly_name() not in spared:
            weights = operation.input_value(1)
            kernel = weights.get_node().get_data().astype(np.float32)
            operation.input(1).replace_source_output(ov.opset13.constant(balanced_rounding(kernel)).output(0))


def to_int8(network_onnx: bytes, calibration_bgr: Sequence[Frame]) -> tuple[bytes, bytes]:
    nncf.disable_logging()
    # Unlike read_model, this folds BatchNorm, which would otherwise be rounded before and after.
    network = ov.convert_model(io.BytesIO(network_onnx))
    _round_weights(network, _fusion_and_after(network))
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


def input_ranges(network_onnx: bytes, calibration_bgr: Sequence[Frame]) -> dict[str, tuple[float, float]]:
    """For each product with a stored matrix that rounding suits. Empty for a network that has none."""
    core = ov.Core()
    network = core.read_model(network_onnx)
    if not (products := matrix_products(network)):
        return {}
    figures = []
    for inputs in (product.input_value(0) for product in products.values()):
        each = (
            (ov.opset13.reduce_min, inputs),
            (ov.opset13.reduce_max, inputs),
            (ov.opset13.reduce_mean, ov.opset13.multiply(inputs, inputs)),
        )
        figures += [reduce(values, np.arange(3), False) for reduce, values in each]
    measure = core.compile_model(ov.Model(figures, network.get_parameters()), "CPU")
    seen = np.array([list(measure(frame_bgr[None]).values()) for frame_bgr in calibration_bgr])
    lows, highs, powers = seen.reshape(len(seen), -1, 3).T
    ranges = zip(products, lows.min(axis=1), highs.max(axis=1), np.sqrt(powers.mean(axis=1)), strict=True)
    return {
        name: (min(float(low), 0), float(high))
        for name, low, high, typical in ranges
        if (high - low) / 255 < _COARSEST_STEP * typical
    }
