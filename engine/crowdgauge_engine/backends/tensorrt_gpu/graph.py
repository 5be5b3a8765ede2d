"""From a bundle's network to the graph that TensorRT builds.

TensorRT 11 has no FP16 flag: a strongly typed network computes in the types that its graph states.
"""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from crowdgauge_engine.backends.interface import NotOurNetwork
from crowdgauge_engine.network.stored import stored_weights

PLUGIN_NAMESPACE = "crowdgauge"
PLUGIN_NAME = "softmax_fusion"


def fp16_graph(network_onnx: bytes, *, plugin: bool) -> onnx.ModelProto:
    """Bytes in; FP32 normalisation; FP16 from the first convolution to the fusion; FP32 from there on."""
    model = onnx.load_from_string(network_onnx)
    graph = model.graph
    try:
        _widen_bytes_first(graph)
        _fold_into_fp16_convolutions(graph)
        _replace_fusion(graph, plugin)
        _narrow_constants(graph)
    except (KeyError, ValueError):
        raise NotOurNetwork from None
    if plugin:
        model.opset_import.append(helper.make_opsetid(PLUGIN_NAMESPACE, 1))
    _drop_unused(graph)
    return model


def _only(graph: onnx.GraphProto, op_type: str, reading: str | None = None) -> onnx.NodeProto:
    node: onnx.NodeProto
    (node,) = (n for n in graph.node if n.op_type == op_type and (reading is None or reading in n.input))
    return node


def _constants(graph: onnx.GraphProto) -> dict[str, NDArray[Any]]:
    """The stored weights, and what the graph makes of them alone."""
    values = stored_weights(graph)
    for node in graph.node:
        if node.op_type == "Constant" and node.attribute[0].name == "value":
            values[node.output[0]] = numpy_helper.to_array(node.attribute[0].t)
        elif node.op_type in ("Cast", "DequantizeLinear", "Transpose") and node.input[0] in values:
            source = values[node.input[0]]
            if source.dtype.kind == "f":
                values[node.output[0]] = source.T if node.op_type == "Transpose" else source
    return values


def _insert_before(graph: onnx.GraphProto, node: onnx.NodeProto, new: onnx.NodeProto) -> None:
    graph.node.insert([each.output[0] for each in graph.node].index(node.output[0]), new)


def _cast_input(graph: onnx.GraphProto, node: onnx.NodeProto, index: int, to: int) -> None:
    source = node.input[index]
    node.input[index] = f"{source}.as{to}"
    _insert_before(graph, node, helper.make_node("Cast", [source], [node.input[index]], to=to))


def _widen_bytes_first(graph: onnx.GraphProto) -> None:
    """A cast is all that TensorRT will do with a uint8 tensor."""
    (first,) = (node for node in graph.node if graph.input[0].name in node.input and node.op_type != "Shape")
    _cast_input(graph, first, 0, TensorProto.FLOAT)


def _fold_into_fp16_convolutions(graph: onnx.GraphProto) -> None:
    """BatchNorm is folded beforehand, in float64: a variance can pass FP16's range."""
    values = _constants(graph)
    norms = {node.input[0]: node for node in graph.node if node.op_type == "BatchNormalization"}
    convolutions = [node for node in graph.node if node.op_type == "Conv"]
    for conv in convolutions:
        kernel = values[conv.input[1]].astype(np.float64)
        bias = values[conv.input[2]] if len(conv.input) > 2 else np.zeros(len(kernel))
        if norm := norms.get(conv.output[0]):
            gain, shift, mean, variance = (values[name].astype(np.float64) for name in norm.input[1:])
            gain = gain / np.sqrt(variance + helper.get_node_attr_value(norm, "epsilon"))
            kernel, bias = kernel * gain[:, None, None, None], (bias - mean) * gain + shift
            conv.output[0], norm.output[0] = norm.output[0], f"{norm.output[0]}.unused"
        conv.input[1:] = [f"{conv.output[0]}.kernel", f"{conv.output[0]}.bias"]
        for name, array in zip(conv.input[1:], (kernel, bias), strict=True):
            graph.initializer.append(numpy_helper.from_array(array.astype(np.float16), name))
    _cast_input(graph, convolutions[0], 0, TensorProto.FLOAT16)


def _replace_fusion(graph: onnx.GraphProto, plugin: bool) -> None:
    softmax = _only(graph, "Softmax", _only(graph, "Sigmoid").output[0])
    product = _only(graph, "Mul", softmax.output[0])
    total = _only(graph, "ReduceSum", product.output[0])
    features_at = 1 - list(product.input).index(softmax.output[0])
    if plugin:
        inputs = [softmax.input[0], product.input[features_at]]
        marks = {"plugin_namespace": PLUGIN_NAMESPACE, "aot": 1}
        total.CopyFrom(
            helper.make_node(
                PLUGIN_NAME, inputs, list(total.output), PLUGIN_NAME, None, PLUGIN_NAMESPACE, None, **marks
            )
        )
    else:
        _cast_input(graph, softmax, 0, TensorProto.FLOAT)
        _cast_input(graph, product, features_at, TensorProto.FLOAT)


def _narrow_constants(graph: onnx.GraphProto) -> None:
    """A transformer's matrices, gains and biases become FP16, as the tensors that they meet are."""
    values, narrow = _constants(graph), set[str]()
    for node in graph.node:
        if node.op_type == "Cast":
            narrow.update(
                node.output if helper.get_node_attr_value(node, "to") == TensorProto.FLOAT16 else ()
            )
        elif node.op_type == "Expand" and node.input[0].endswith("registers"):
            narrow.add(node.input[0])
        if node.op_type not in ("Cast", "Shape", PLUGIN_NAME) and narrow.intersection(node.input):
            narrow.update(node.output)
            for index, name in enumerate(node.input):
                if name in values and values[name].dtype == np.float32 and node.op_type != "Resize":
                    node.input[index] = f"{node.output[0]}.{index}.fp16"
                    graph.initializer.append(
                        numpy_helper.from_array(values[name].astype(np.float16), node.input[index])
                    )


def _drop_unused(graph: onnx.GraphProto) -> None:
    needed = {output.name for output in graph.output}
    for index in reversed(range(len(graph.node))):
        if needed.isdisjoint(graph.node[index].output):
            del graph.node[index]
        else:
            needed.update(graph.node[index].input)
    for index in reversed(range(len(graph.initializer))):
        if graph.initializer[index].name not in needed:
            del graph.initializer[index]
