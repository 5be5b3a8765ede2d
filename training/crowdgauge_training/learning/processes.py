"""Where training runs: on which device, in what precision, and as which of torchrun's processes."""

import ctypes
import os
import platform
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
import torch.distributed as dist
from torch.utils.data import DataLoader

_MOST_WORKERS = 15


@dataclass(frozen=True)
class Process:
    device: torch.device
    precision: torch.dtype
    rank: int
    count: int

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def loaded(self, made: Any, indices: Sequence[int]) -> Iterator[Any]:
        """`made[index]` for each index. On a GPU the processor's cores make them meanwhile."""
        on_gpu = self.device.type == "cuda"
        # Only forked workers share the corpus. Any other would get a copy of its gigabytes.
        cores = min(_MOST_WORKERS, (os.cpu_count() or 1) // self.count)
        workers = cores if on_gpu and sys.platform == "linux" else 0
        yield from DataLoader(
            made,
            batch_size=None,
            sampler=indices,
            num_workers=workers,
            multiprocessing_context="fork" if workers else None,
            pin_memory=on_gpu,
        )

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, self.precision, enabled=self.precision != torch.float32)

    def add_up(self, values: torch.Tensor) -> torch.Tensor:
        if self.count > 1:
            dist.all_reduce(values)
        return values


@contextmanager
def joined_process() -> Iterator[Process]:
    if torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")))
        torch.cuda.set_device(device)
        precision = (
            torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
        )
    else:
        device = torch.device("cpu")
        # Emulated BF16 is slower than FP32.
        precision = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
        _keep_freed_memory()
    if "WORLD_SIZE" not in os.environ:
        yield Process(device, precision, 0, 1)
        return
    dist.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Process(device, precision, dist.get_rank(), dist.get_world_size())
    finally:
        dist.destroy_process_group()


def _keep_freed_memory() -> None:
    """glibc otherwise hands every activation back to the kernel, and faults it in again the next step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 2**31 - 1)
        libc.mallopt(mmap_max, 0)
