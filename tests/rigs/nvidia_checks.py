"""Our TensorRT code against the NVIDIA packages that install without a GPU. Prints what it finds as JSON.

Run in a process of its own, as each takes the name `tensorrt`.
"""

import json
import operator
import sys
from importlib import import_module

from crowdgauge_engine.backends.profiles import GENERAL, Profile
from crowdgauge_engine.backends.tensorrt_gpu.graph import fp16_graph
from crowdgauge_engine.bundle import load_bundle


def build():
    sys.modules["tensorrt"] = import_module("tensorrt_rtx")
    from crowdgauge_engine.backends.interface import BackendFailed
    from crowdgauge_engine.backends.tensorrt_gpu.builder import build_plan

    graph, transformer = (
        fp16_graph(load_bundle(model).network_onnx, plugin=False).SerializeToString()
        for model in ("haf-lite", "haf-dino")
    )
    shares, profiles = [], (Profile.for_cameras((1280, 720)), GENERAL)
    plans = [
        build_plan(each, profile, shares.append) for each in (graph, transformer) for profile in profiles
    ]
    refusals = []
    for faulty in ((b"no graph", GENERAL), (graph, Profile.for_cameras((1000, 712)))):
        try:
            build_plan(*faulty, lambda _: None)
        except BackendFailed as error:
            refusals.append(str(error))
    return {"plan_bytes": [len(plan) for plan in plans], "shares": shares, "refusals": refusals}


def plugin():
    trt = sys.modules["tensorrt"] = import_module("tensorrt_lean")

    class Expression(int):
        """Only a builder makes dimension expressions. These are worked out at once."""

    class Arithmetic:
        constant = Expression

        def operation(self, kind, left, right):
            known = {"SUM": operator.add, "PROD": operator.mul, "FLOOR_DIV": operator.floordiv}
            return Expression(known[kind.name](left, right))

    trt.TensorFormat = trt.ITensor = object
    trt.IDimensionExpr = Expression
    trtp = sys.modules["tensorrt.plugin"] = trt.plugin = import_module("tensorrt_lean_bindings.plugin")
    ours = import_module("crowdgauge_engine.backends.tensorrt_gpu.plugin")
    registered = trtp._lib.QDP_REGISTRY[ours.PLUGIN_ID]

    # TensorRT asks for the types first, with sizes that cannot be read.
    sizeless = trtp.TensorDesc(trtp.ShapeExprs(4, _is_dummy=True), trt.float16)
    output_type = registered.register_func(sizeless, sizeless).dtype.name
    trtp._tensor.SymIntExpr._exprBuilder = Arithmetic()
    given = trtp.from_shape_expr((3, 64, 90, 161), trt.float16)
    output = registered.register_func(given, given)
    name, _, launch, scalars = registered.aot_impl_func(given, given, (output,), 0)
    assert all(isinstance(each, trtp.SymInt32) for each in scalars)
    try:
        trtp.aot_impl(ours.PLUGIN_ID)(lambda attention, features, outputs: None)
        validates = False
    except ValueError:
        validates = True
    return {
        "validates": validates,
        "output": [output_type, [each._expr for each in output.shape_expr]],
        "launch": [name, launch.grid_x._expr, launch.block_x._expr, [each._expr for each in scalars]],
    }


if __name__ == "__main__":
    print(json.dumps({"build": build, "plugin": plugin}[sys.argv[1]]()))
