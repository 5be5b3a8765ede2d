"""The INT8 form of a network whose matrices are stored in 8 bits already: only their inputs need rounding."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import openvino as ov
from openvino import opset13 as operations


def matrix_products(network: ov.Model) -> dict[str, ov.Node]:
    """Those with a stored matrix, by their names in the graph."""
    return {
        each.get_friendly_name(): each
        for each in network.get_ordered_ops()
        if each.get_type_name() == "MatMul" and each.input_value(1).get_partial_shape().is_static
    }


def round_inputs(network: ov.Model, ranges: Mapping[str, tuple[float, float]]) -> None:
    products = matrix_products(network)
    for name, (low, high) in ranges.items():
        _round_input(products[name], low, high, 255 if _sums_hold_eight_bits() else 127)


def _round_input(product: ov.Node, low: float, high: float, steps: int) -> None:
    step = (high - low) / steps
    low = round(low / step) * step  # Zero must stay zero.
    bounds = [np.float32(each) for each in (low, low + 255 * step)] * 2
    rounded = operations.fake_quantize(product.input_value(0), *bounds, 256)
    product.input(0).replace_source_output(rounded.output(0))


@cache
def _sums_hold_eight_bits() -> bool:
    """A processor without VNNI adds pairs of products in 16 bits, which full bytes silently overflow."""
    inputs = operations.parameter([16, 64], np.float32)
    matrix = operations.convert(np.full((64, 16), 127, np.int8), np.float32)
    product = operations.matmul(inputs, operations.multiply(matrix, np.float32(1 / 128)), False, False)
    _round_input(product, 0, 1, 255)
    compiled = ov.Core().compile_model(ov.Model([product], [inputs]), "CPU")
    return bool(compiled(np.ones((16, 64), np.float32))[0].min() > 60)
