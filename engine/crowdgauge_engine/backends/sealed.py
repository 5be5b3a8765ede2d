"""Compiled networks in the user's cache. A runtime may crash on a damaged one, so each carries a checksum."""

import hashlib
from pathlib import Path

import platformdirs

from crowdgauge_engine.files import write_whole

_SEAL_BYTES = hashlib.sha256().digest_size


class SealedFile:
    def __init__(self, kind: str, *made_from: object) -> None:
        self._key = hashlib.sha256(repr(made_from).encode()).hexdigest()
        self.path = folder_for(kind) / f"{self._key[:32]}.{kind}"

    def read(self) -> bytes | None:
        """None if it is missing, truncated, damaged, or another's under this name."""
        try:
            content = self.path.read_bytes()
        except OSError:
            return None
        compiled = content[_SEAL_BYTES:]
        return compiled if content[:_SEAL_BYTES] == self._seal(compiled) else None

    def write(self, compiled: bytes) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(self.path, [self._seal(compiled), compiled])

    def _seal(self, compiled: bytes) -> bytes:
        return hashlib.sha256(self._key.encode() + compiled).digest()


def folder_for(kind: str) -> Path:
    return platformdirs.user_cache_path("crowdgauge", appauthor=False) / f"{kind}s"
