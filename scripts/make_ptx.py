"""Prints the fused kernel's PTX. A driver rejects PTX newer than itself, so this uses CUDA 12.0's NVRTC."""

import ctypes
import sys
from importlib.metadata import distribution
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1] / "engine/crowdgauge_engine/kernel/fusion.cu"


def main() -> None:
    folder = Path(str(distribution("nvidia-cuda-nvrtc-cu12").locate_file("nvidia/cuda_nvrtc/lib")))
    ctypes.CDLL(str(folder / "libnvrtc-builtins.so.12.0"))
    nvrtc = ctypes.CDLL(str(folder / "libnvrtc.so.12"))
    program = ctypes.c_void_p()

    def text(what: str) -> str:
        size = ctypes.c_size_t()
        getattr(nvrtc, f"nvrtcGet{what}Size")(program, ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value)
        getattr(nvrtc, f"nvrtcGet{what}")(program, buffer)
        return buffer.value.decode()

    nvrtc.nvrtcCreateProgram(ctypes.byref(program), SOURCE.read_bytes(), SOURCE.name.encode(), 0, None, None)
    options = (ctypes.c_char_p * 2)(b"--gpu-architecture=compute_75", b"--std=c++17")
    if nvrtc.nvrtcCompileProgram(program, len(options), options):
        sys.exit(text("ProgramLog"))
    # This version declares the constants of a built-in header, which nothing uses.
    print("\n".join(line for line in text("PTX").strip().splitlines() if "2nv6target" not in line))


if __name__ == "__main__":
    main()
