"""The fused kernel as an ahead-of-time plugin. Importing this module registers it with TensorRT.

The engine embeds the PTX, so running it calls no Python. TensorRT inspects these functions' parameter names
and annotations, which must therefore be real types and not strings.
"""

import tensorrt as trt
import tensorrt.plugin as trtp

from crowdgauge_engine import kernel
from crowdgauge_engine.backends.tensorrt_gpu.graph import PLUGIN_NAME, PLUGIN_NAMESPACE

PLUGIN_ID = f"{PLUGIN_NAMESPACE}::{PLUGIN_NAME}"


def describe(attention: trtp.TensorDesc, features: trtp.TensorDesc) -> trtp.TensorDesc:
    """Without an autotune function, TensorRT keeps these types and gives every tensor the linear format."""
    batch, _, rows, columns = attention.shape_expr
    return trtp.from_shape_expr((batch, 1, rows, columns), dtype=trt.float32)


def launch(
    attention: trtp.TensorDesc, features: trtp.TensorDesc, outputs: tuple[trtp.TensorDesc], tactic: int
) -> tuple[str, str, trtp.KernelLaunchParams, trtp.SymExprs]:
    if not attention.dtype == features.dtype == trt.float16:
        raise TypeError("The fused kernel reads FP16.")
    batch, channels, rows, columns = attention.shape_expr
    cells = rows * columns
    grid = trtp.KernelLaunchParams(
        grid_x=kernel.PLANAR.blocks(batch, cells), block_x=kernel.THREADS_PER_BLOCK
    )
    scalars = trtp.SymIntExprs.from_tuple([trtp.SymInt32(each) for each in (batch, channels, cells)])
    return kernel.PLANAR.name, kernel.ptx(), grid, scalars


trtp.register(PLUGIN_ID)(describe)
trtp.aot_impl(PLUGIN_ID)(launch)
