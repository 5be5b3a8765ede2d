import numpy as np
import pytest
import torch

from crowdgauge_engine.kernel.for_torch import FusedKernel
from tests.rigs import fusion_cases

pytestmark = pytest.mark.gpu


def through_pycuda(attention, features):
    from crowdgauge_engine.backends.tensorrt_gpu.cuda import Buffer, Gpu, Stream, launch_fusion

    batch, channels, rows, columns = attention.shape
    with Gpu().current():
        stream, fused = Stream(), Buffer(batch * rows * columns, np.float32)
        inputs = [Buffer(attention.size, np.float16) for _ in range(2)]
        for buffer, array in zip(inputs, (attention, features), strict=True):
            buffer.host[:] = array.ravel()
            buffer.upload(array.size, stream)
        launch_fusion(*inputs, (batch, channels, rows * columns), fused, stream)
        fused.download(fused.host.size, stream)
        stream.finish()
        return fused.host.reshape(batch, 1, rows, columns).copy()


@pytest.fixture(params=["pycuda", torch.contiguous_format, torch.channels_last], ids=str)
def fuse(request):
    if request.param == "pycuda":
        pytest.importorskip("pycuda")
        return through_pycuda
    kernel = FusedKernel()

    def through_torch(*arrays):
        tensors = (torch.from_numpy(each).cuda().contiguous(memory_format=request.param) for each in arrays)
        return kernel(*tensors).cpu().numpy()

    return through_torch


@pytest.mark.parametrize("shape", [*fusion_cases.SHAPES, (2, 128, 136, 240)], ids=str)
def test_the_shipped_ptx_matches_float64(fuse, shape):
    fusion_cases.require_ordinary_and_extreme_values(fuse, shape)


@pytest.mark.parametrize("shape", fusion_cases.SHAPES[1:3], ids=str)
def test_a_nan_or_an_overflow_comes_out_as_nan(fuse, shape):
    fusion_cases.require_nan_for_a_poisoned_cell_alone(fuse, shape)
