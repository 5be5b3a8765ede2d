"""What Crowdgauge is measured against."""

from collections.abc import Sequence
from importlib.util import find_spec

from crowdgauge_engine.backends.interface import INPUT, Backend, BackendFailed, Cells
from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.frames import Frame

_VGG19_BLOCKS = ((64, 2), (128, 2), (256, 4), (512, 4), (512, 4))


def _require(package: str) -> None:
    if not find_spec(package):
        raise BackendFailed(
            f'{package} is not installed (run pip install ".[bench]" in the Crowdgauge folder).'
        )


class EagerVgg19(Backend):
    """DM-Count's shape, run as the open-source counters run it. Its weights are random."""

    def __init__(self, on_gpu: bool) -> None:
        _require("torch")
        import torch

        if on_gpu and not torch.cuda.is_available():
            raise BackendFailed("PyTorch sees no GPU.")
        nn = torch.nn
        layers: list[torch.nn.Module] = []
        channels = 3

        def convolve(width: int, kernel: int = 3) -> None:
            nonlocal channels
            layers.extend([nn.Conv2d(channels, width, kernel, padding=kernel // 2), nn.ReLU(inplace=True)])
            channels = width

        for width, depth in _VGG19_BLOCKS:
            for _ in range(depth):
                convolve(width)
            layers.append(nn.MaxPool2d(2))
        layers[-1] = nn.UpsamplingBilinear2d(scale_factor=2)
        convolve(256)
        convolve(128)
        convolve(1, kernel=1)
        self._device = "cuda" if on_gpu else "cpu"
        self._network = nn.Sequential(*layers).to(self._device).eval().requires_grad_(False)
        self.description = f"eager PyTorch {torch.cuda.get_device_name() if on_gpu else 'CPU'} FP32"

    def infer(self, frames_bgr: Sequence[Frame]) -> list[Cells]:
        import torch

        planes = (
            torch.from_numpy(each).to(self._device).permute(2, 0, 1).contiguous() for each in frames_bgr
        )
        return [self._network(each[None] / 255 - 0.5)[0, 0].cpu().numpy() for each in planes]


class OnnxRuntime(Backend):
    description = "ONNX Runtime CPU FP32"

    def __init__(self, bundle: Bundle) -> None:
        _require("onnxruntime")
        import onnxruntime

        self._session = onnxruntime.InferenceSession(bundle.network_onnx, providers=["CPUExecutionProvider"])

    def infer(self, frames_bgr: Sequence[Frame]) -> list[Cells]:
        return [self._session.run(None, {INPUT: frame_bgr[None]})[0][0, 0] for frame_bgr in frames_bgr]
