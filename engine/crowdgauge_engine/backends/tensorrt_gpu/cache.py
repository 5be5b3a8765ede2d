"""Built engines on disk."""

import hashlib
from pathlib import Path

from crowdgauge_engine.backends.profiles import Profile
from crowdgauge_engine.backends.sealed import SealedFile, folder_for


def cache_folder() -> Path:
    return folder_for("engine")


class CachedEngine(SealedFile):
    def __init__(
        self, graph_onnx: bytes, gpu: str, tensorrt_version: str, kernel: str, profile: Profile
    ) -> None:
        """`kernel` is its PTX and how it is launched; empty for the plugin-free graph."""
        super().__init__(
            "engine", hashlib.sha256(graph_onnx).hexdigest(), gpu, tensorrt_version, kernel, profile.shapes()
        )
        self.graph_onnx, self.profile = graph_onnx, profile
