"""Back ends run a bundle's network on some hardware."""

from enum import StrEnum

from crowdgauge_engine.backends.interface import Backend
from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.errors import UserError


class BackendName(StrEnum):
    AUTO = "auto"
    TENSORRT = "tensorrt"
    TORCH = "torch"
    OPENVINO = "openvino"


def open_backend(bundle: Bundle, name: BackendName = BackendName.AUTO) -> Backend:
    """A back end that is asked for by name never falls back to another."""
    if name not in (BackendName.AUTO, BackendName.OPENVINO):
        raise UserError(f"This version has no {name} back end: use --backend openvino.")
    from crowdgauge_engine.backends.openvino_cpu import OpenVinoBackend

    return OpenVinoBackend(bundle)
