"""From a PyTorch network to the ONNX file in a bundle."""

import logging
import warnings
from typing import Any

import numpy as np
import onnx
import onnxscript.optimizer
import torch
from onnx import numpy_helper

from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.card import SIZE_MULTIPLE
from crowdgauge_engine.network.model import HybridAttentionNetwork
from crowdgauge_engine.network.stored import in_eight_bits


def to_onnx(network: HybridAttentionNetwork, parent: Bundle | None) -> bytes:
    """Tracing takes many seconds, so a network that came from a bundle goes back into that one's graph."""
    if parent is None:
        return _traced(network)
    model, weights = onnx.load_from_string(parent.network_onnx), network.state_dict()
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    for name in stored.keys() & weights.keys():
        array, as_stored = (
            weights[name].cpu().numpy(),
            onnx.helper.tensor_dtype_to_np_dtype(stored[name].data_type),
        )
        eight_bits = as_stored == np.int8
        for new in (
            in_eight_bits(name, array)
            if eight_bits
            else [numpy_helper.from_array(array.astype(as_stored), name)]
        ):
            stored[new.name].CopyFrom(new)
    for node in model.graph.node:
        # The tracer gives zeros to a convolution without a bias, and a pruned one would take fewer.
        if node.op_type == "Conv" and not weights.keys() & node.input[2:]:
            del node.input[2:]
    return bytes(model.SerializeToString())


def _traced(network: HybridAttentionNetwork) -> bytes:
    """Any batch and size. BatchNorm is left unfolded, so that `from_bundle` gets the same network back."""
    batch, rows, columns = (torch.export.Dim(name) for name in ("batch", "rows", "columns"))
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    # Several windows each way, or the tracer would take their number for fixed.
    example = torch.zeros(2, 33 * SIZE_MULTIPLE, 47 * SIZE_MULTIPLE, 3, dtype=torch.uint8)
    with warnings.catch_warnings(action="ignore"):  # PyTorch warns about its own internals.
        program = torch.onnx.export(
            network.eval().to("cpu", memory_format=torch.contiguous_format),  # type: ignore[call-overload]
            (example,),
            input_names=["frames_bgr"],
            output_names=["density"],
            dynamic_shapes=({0: batch, 1: SIZE_MULTIPLE * rows, 2: SIZE_MULTIPLE * columns},),
            opset_version=18,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    onnxscript.optimizer.inline(program.model)
    onnxscript.optimizer.fold_constants(
        program.model, should_fold=lambda node: False if node.op_type == "Transpose" else None
    )
    onnxscript.optimizer.remove_unused_nodes(program.model)
    model = program.model_proto
    _store_kernels_in_fp16(model.graph)
    _store_matrices_in_eight_bits(model.graph)
    # The exporter notes stack traces, and with them the paths of the machine that trained.
    graph = model.graph
    items: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for item in items:
        item.ClearField("metadata_props")
    graph.ClearField("value_info")
    onnx.checker.check_model(model)
    return bytes(model.SerializeToString())


def _store_kernels_in_fp16(graph: onnx.GraphProto) -> None:
    """The per-channel vectors stay FP32: they are tiny, and a variance can pass FP16's range."""
    for node in [node for node in graph.node if node.op_type == "Conv"]:
        name = node.input[1]
        kernel = next(tensor for tensor in graph.initializer if tensor.name == name)
        kernel.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(kernel).astype(np.float16), name))
        node.input[1] = f"{name}.fp32"
        graph.node.insert(
            0, onnx.helper.make_node("Cast", [name], [node.input[1]], to=onnx.TensorProto.FLOAT)
        )


def _store_matrices_in_eight_bits(graph: onnx.GraphProto) -> None:
    stored = {tensor.name: tensor for tensor in graph.initializer}
    for node in [node for node in graph.node if node.op_type == "Transpose" and node.input[0] in stored]:
        name = node.input[0]
        rounded, step = in_eight_bits(name, numpy_helper.to_array(stored[name]))
        stored[name].CopyFrom(rounded)
        graph.initializer.append(step)
        node.input[0] = f"{name}.fp32"
        graph.node.insert(
            0, onnx.helper.make_node("DequantizeLinear", [name, step.name], [node.input[0]], axis=0)
        )
