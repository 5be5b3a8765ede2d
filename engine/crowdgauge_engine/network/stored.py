"""How weights lie in a bundle's graph: under their PyTorch names, and a transformer's matrices in 8 bits."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import numpy_helper

STEP = ".step"
"""After the name of an 8-bit matrix: what one step is worth in each of its rows."""


def stored_weights(graph: onnx.GraphProto) -> dict[str, NDArray[Any]]:
    arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    return {
        name: array * arrays[name + STEP][:, None] if array.dtype == np.int8 else array
        for name, array in arrays.items()
    }


def in_eight_bits(name: str, matrix: NDArray[np.float32]) -> list[onnx.TensorProto]:
    step = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / 127
    return [
        numpy_helper.from_array((matrix / step[:, None]).round().astype(np.int8), name),
        numpy_helper.from_array(step.astype(np.float32), name + STEP),
    ]
