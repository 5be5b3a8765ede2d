"""The speed targets that need an NVIDIA GPU. Run `make benchmark-gpu` with nothing else on it.

It needs PyTorch and cuda-bindings, measures TensorRT too where that is installed, and needs neither Qt nor
OpenVINO. The exit is 1 if a target is missed; the targets are for an H100.
"""

import statistics
import sys
import time
from collections.abc import Callable, Iterator

import torch

from crowdgauge_engine.backends.candidates import Candidate
from crowdgauge_engine.backends.interface import Backend, BackendFailed
from crowdgauge_engine.backends.profiles import MAX_BATCH, Profile, Size
from crowdgauge_engine.backends.trial import built_in_frame
from crowdgauge_engine.bundle import Bundle, load_bundle
from crowdgauge_engine.frames import resize
from crowdgauge_engine.kernel.for_torch import FusedKernel
from crowdgauge_engine.network.weights import from_bundle

DEVICE = "cuda"
LARGE_SHAPE = (32, 128, 136, 240)
"""haf-vgg16's fusion for 32 frames of 1080p: half a gigabyte, far beyond any cache."""
CAMERAS = 64
missed: list[str] = []


def seconds(work: Callable[[], object], calls: int = 10, rounds: int = 9) -> float:
    """The median for one call."""
    took_s = []
    for _ in range(rounds + 1):
        torch.cuda.synchronize()
        start_s = time.perf_counter()
        for _ in range(calls):
            work()
        torch.cuda.synchronize()
        took_s.append((time.perf_counter() - start_s) / calls)
    return statistics.median(took_s[1:])


def judge(what: str, value: float, target: float) -> None:
    print(f"{what}: {value:.2f} (target {target:g}{'' if value >= target else ', MISSED'})", flush=True)
    if value < target:
        missed.append(what)


def kernel_speed(layout: torch.memory_format) -> None:
    attention, features = (
        torch.rand(LARGE_SHAPE, device=DEVICE).half().contiguous(memory_format=layout) for _ in range(2)
    )
    copy, kernel = torch.empty_like(features), FusedKernel()
    copy_rate = 2 * features.nbytes / seconds(lambda: copy.copy_(features))
    fused_s = seconds(lambda: kernel(attention, features))
    rate = (2 * features.nbytes + kernel(attention, features).nbytes) / fused_s
    unfused_s = seconds(lambda: (attention.softmax(1) * features).sum(1, keepdim=True))
    print(f"Kernel, {layout}: {rate / 1e9:.0f} GB/s, where a copy moves {copy_rate / 1e9:.0f}")
    judge("  share of that bandwidth", rate / copy_rate, 0.7)
    judge("  times as fast as the three FP16 operations", unfused_s / fused_s, 3)


def gpu_backends(bundle: Bundle, size_wh: Size) -> Iterator[Backend]:
    for candidate in (Candidate.PLUGIN_ENGINE, Candidate.PLAIN_ENGINE, Candidate.TORCH_GPU):
        try:
            if obstacle := candidate.obstacle():
                raise BackendFailed(obstacle)
            yield candidate.open(bundle, [Profile.for_cameras(size_wh)], lambda *_: None)
        except BackendFailed as error:
            print(f"Not measured: {candidate}: {error}.")


def vgg16_speed() -> None:
    bundle, size_wh = load_bundle("haf-vgg16"), (1920, 1088)
    frame_bgr, eager = resize(built_in_frame(), size_wh), from_bundle(bundle).to(DEVICE)
    eager_s = seconds(lambda: eager(torch.from_numpy(frame_bgr)[None].to(DEVICE)).cpu())
    print(f"haf-vgg16 at 1080p in eager FP32 PyTorch with its default settings: {1000 * eager_s:.1f} ms")
    for backend in gpu_backends(bundle, size_wh):
        took_s = seconds(lambda backend=backend: backend.infer([frame_bgr]))
        judge(f"  times as fast, {backend.description}", eager_s / took_s, 2)


def camera_speed(model: str, target: int) -> None:
    frames_bgr = [built_in_frame() for _ in range(4 * MAX_BATCH)]
    print(f"{model} at 720p in batches, from bytes on the host to maps on the host:")
    for backend in gpu_backends(load_bundle(model), (1280, 720)):
        took_s = seconds(lambda backend=backend: backend.infer(frames_bgr), calls=3)
        judge(f"  frames a second, {backend.description}", len(frames_bgr) / took_s, target)
        alone_s = seconds(lambda backend=backend: backend.infer(frames_bgr[:1]))
        print(f"  one frame alone: {1000 * alone_s:.1f} ms")


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit("PyTorch sees no GPU.")
    torch.set_grad_enabled(False)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    for layout in (torch.contiguous_format, torch.channels_last):
        kernel_speed(layout)
    camera_speed("haf-lite", 1000)
    camera_speed("haf-dino", 2 * CAMERAS)
    vgg16_speed()
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
