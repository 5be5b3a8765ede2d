"""Built engines on disk. TensorRT may crash on a damaged plan, so each is sealed with a checksum."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from crowdgauge_engine.backends.profiles import Profile
from crowdgauge_engine.files import write_whole

_SEAL_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    return platformdirs.user_cache_path("crowdgauge", appauthor=False) / "engines"


@dataclass(frozen=True)
class CachedEngine:
    graph_onnx: bytes
    gpu: str
    tensorrt_version: str
    kernel: str
    """Its PTX and how it is launched; empty for the plugin-free graph."""
    profile: Profile

    @property
    def path(self) -> Path:
        return cache_folder() / f"{self._key()[:32]}.engine"

    def read(self) -> bytes | None:
        """None if it is missing, truncated, damaged, or another's under this name."""
        try:
            content = self.path.read_bytes()
        except OSError:
            return None
        plan = content[_SEAL_BYTES:]
        return plan if content[:_SEAL_BYTES] == self._seal(plan) else None

    def write(self, plan: bytes) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(self.path, [self._seal(plan), plan])

    def _key(self) -> str:
        model = hashlib.sha256(self.graph_onnx).hexdigest()
        parts = (model, self.gpu, self.tensorrt_version, self.kernel, self.profile.shapes())
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def _seal(self, plan: bytes) -> bytes:
        return hashlib.sha256(self._key().encode() + plan).digest()
