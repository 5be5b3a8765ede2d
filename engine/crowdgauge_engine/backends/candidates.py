"""The back ends that run in a worker process."""

import ctypes
import re
import sys
from collections.abc import Callable, Sequence
from enum import StrEnum
from importlib import metadata
from importlib.util import find_spec

from crowdgauge_engine.backends.interface import Backend, BackendFailed
from crowdgauge_engine.backends.profiles import Profile
from crowdgauge_engine.bundle import Bundle

NO_DRIVER = "there is no NVIDIA driver"


def _driver() -> ctypes.CDLL:
    return ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")


def has_nvidia_driver() -> bool:
    try:
        _driver()
    except OSError:
        return False
    return True


def driver_cuda() -> int | None:
    """The latest major version of CUDA that the driver can run."""
    version = ctypes.c_int()
    try:
        return None if _driver().cuDriverGetVersion(ctypes.byref(version)) else version.value // 1000
    except (OSError, AttributeError):
        return None


def built_for_cuda_13(package: str) -> bool:
    try:
        return any(re.search(r"cu13|cuda-toolkit\S*==13", each) for each in metadata.requires(package) or ())
    except metadata.PackageNotFoundError:
        return False


class Candidate(StrEnum):
    PLUGIN_ENGINE = "TensorRT with the fused plugin"
    PLAIN_ENGINE = "TensorRT without the plugin"
    TORCH_GPU = "PyTorch on the GPU"
    TORCH = "PyTorch"
    """On a GPU if it sees one, and otherwise on the CPU."""

    @property
    def builds_engines(self) -> bool:
        return self in (Candidate.PLUGIN_ENGINE, Candidate.PLAIN_ENGINE)

    def obstacle(self) -> str | None:
        """What can be told without starting a process."""
        if self is not Candidate.TORCH and not has_nvidia_driver():
            return NO_DRIVER
        extra, needed = (
            ("tensorrt", ("tensorrt", "pycuda", "onnx"))
            if self.builds_engines
            else ("cuda", ("torch", "timm", "onnx"))
        )
        if missing := next((name for name in needed if not find_spec(name)), None):
            return f'{missing} is not installed (run pip install ".[{extra}]" in the Crowdgauge folder)'
        if (
            self is not Candidate.TORCH
            and (found := driver_cuda() or 13) < 13
            and built_for_cuda_13(needed[0])
        ):
            return (
                f"the NVIDIA driver is for CUDA {found}, too old for this {needed[0]}: "
                "install driver 580 or later, or the CUDA 12 builds that the manual names"
            )
        return None

    def open(
        self, bundle: Bundle, profiles: Sequence[Profile], on_progress: Callable[[Profile, float], None]
    ) -> Backend:
        if self.builds_engines:
            from crowdgauge_engine.backends.tensorrt_gpu.backend import TensorRtBackend

            return TensorRtBackend(bundle, profiles, self is Candidate.PLUGIN_ENGINE, on_progress)
        import torch

        from crowdgauge_engine.backends.torch_backend import TorchBackend

        if self is Candidate.TORCH_GPU and not torch.cuda.is_available():
            raise BackendFailed("PyTorch sees no GPU")
        return TorchBackend(bundle, torch.cuda.is_available())
