"""Evaluates a graph with ONNX's reference implementation, which rounds every tensor to its stated type.

CPU runtimes widen an FP16 graph to FP32 and drop its casts, so they would not show what FP16 costs.
The reference's own heavy operations take minutes, and its sigmoid overflows, so PyTorch stands in for those.
"""

import numpy as np
import torch
from onnx import TensorProto
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun
from torch.nn import functional

from crowdgauge_engine.backends.interface import INPUT
from crowdgauge_engine.backends.tensorrt_gpu.graph import PLUGIN_NAME, PLUGIN_NAMESPACE


def _in_fp32(operation, *arrays, **settings):
    """As tensor cores do: FP32 sums, then one rounding."""
    assert len({array.dtype for array in arrays}) == 1
    result = operation(*(torch.from_numpy(array.astype(np.float32)) for array in arrays), **settings)
    return (result.numpy().astype(arrays[0].dtype),)


class Conv(OpRun):
    def _run(self, *arrays, strides, pads, **_):
        return _in_fp32(functional.conv2d, *arrays, stride=strides, padding=pads[:2])


class MaxPool(OpRun):
    def _run(self, array, kernel_shape, strides, pads, **_):
        return _in_fp32(
            functional.max_pool2d, array, kernel_size=kernel_shape, stride=strides, padding=pads[:2]
        )


class AveragePool(OpRun):
    def _run(self, array, kernel_shape, strides, **_):
        return _in_fp32(functional.avg_pool2d, array, kernel_size=kernel_shape, stride=strides)


class Resize(OpRun):
    def _run(self, array, _region, scales, mode, **_):
        return _in_fp32(functional.interpolate, array, scale_factor=scales[2:].tolist(), mode=mode)


class Sigmoid(OpRun):
    def _run(self, array):
        return _in_fp32(torch.sigmoid, array)


class MatMul(OpRun):
    def _run(self, left, right):
        return _in_fp32(torch.matmul, left, right)


class Erf(OpRun):
    def _run(self, array):
        return _in_fp32(torch.erf, array)


class Softmax(OpRun):
    def _run(self, array, axis):
        return _in_fp32(torch.softmax, array, dim=axis)


class LayerNormalization(OpRun):
    def _run(self, *arrays, epsilon, stash_type, **_):
        assert stash_type == TensorProto.FLOAT
        return _in_fp32(
            lambda values, gain, shift: functional.layer_norm(values, gain.shape, gain, shift, epsilon),
            *arrays,
        )


def run_graph(model, frames_bgr, host_kernel):
    def fuse(_, attention, features, **marks):
        assert attention.dtype == features.dtype == np.float16
        assert marks == {"aot": 1, "plugin_namespace": PLUGIN_NAMESPACE}
        return (host_kernel.fuse(attention, features),)

    plugin = type(PLUGIN_NAME, (OpRun,), {"op_domain": PLUGIN_NAMESPACE, "_run": fuse})
    stand_ins = [Conv, MaxPool, AveragePool, Resize, Sigmoid, MatMul, Erf, Softmax, LayerNormalization]
    evaluator = ReferenceEvaluator(model, new_ops=[*stand_ins, plugin])
    return evaluator.run(None, {INPUT: np.stack(frames_bgr)})[0][:, 0]
