"""The fused kernel on PyTorch's tensors, loaded from its PTX with nothing to compile."""

import ctypes
from collections.abc import Sequence
from typing import Any

import torch
from cuda.bindings import driver
from torch import Tensor, nn

from crowdgauge_engine import kernel

_PARAMETERS = (ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_void_p)


def _checked(outcome: Sequence[Any]) -> Any:
    """The bindings return a status, and then what was asked for."""
    if outcome[0] != driver.CUresult.CUDA_SUCCESS:
        raise RuntimeError(outcome[0].name)
    return outcome[-1]


class FusedKernel(nn.Module):
    """Takes the place of `SoftmaxFusion`, for FP16 tensors in either memory format."""

    def __init__(self) -> None:
        super().__init__()
        self._functions: dict[kernel.EntryPoint, Any] = {}

    def forward(self, attention: Tensor, features: Tensor) -> Tensor:
        if not (attention.dtype == features.dtype == torch.float16 and attention.shape == features.shape):
            raise TypeError("The fused kernel reads two FP16 tensors of one shape.")
        planar = features.is_contiguous()
        layout = torch.contiguous_format if planar else torch.channels_last
        attention, features = (each.contiguous(memory_format=layout) for each in (attention, features))
        batch, channels, rows, columns = features.shape
        fused = features.new_empty((batch, 1, rows, columns), dtype=torch.float32)
        entry, cells = kernel.PLANAR if planar else kernel.INTERLEAVED, rows * columns
        arguments = (attention.data_ptr(), features.data_ptr(), batch, channels, cells, fused.data_ptr())
        self.launch(entry, entry.blocks(batch, cells), arguments)
        return fused

    def launch(self, entry: kernel.EntryPoint, blocks: int, arguments: tuple[int, ...]) -> None:
        stream = torch.cuda.current_stream()
        if not self._functions:
            stream.synchronize()  # It makes PyTorch's context current, which the driver's calls need.
            module = _checked(driver.cuModuleLoadData(kernel.ptx().encode() + b"\0"))
            for each in (kernel.PLANAR, kernel.INTERLEAVED):
                self._functions[each] = _checked(driver.cuModuleGetFunction(module, each.name.encode()))
        grid, block, queue = (
            (blocks, 1, 1),
            (kernel.THREADS_PER_BLOCK, 1, 1),
            driver.CUstream(stream.cuda_stream),
        )
        _checked(
            driver.cuLaunchKernel(
                self._functions[entry], *grid, *block, 0, queue, (arguments, _PARAMETERS), 0
            )
        )
