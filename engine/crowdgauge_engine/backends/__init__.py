"""Back ends run a bundle's network on some hardware."""

from enum import StrEnum

from crowdgauge_engine.backends.candidates import Candidate
from crowdgauge_engine.backends.interface import Backend, BackendFailed, Building
from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.errors import UserError


class BackendName(StrEnum):
    AUTO = "auto"
    TENSORRT = "tensorrt"
    TORCH = "torch"
    OPENVINO = "openvino"


ENGINES = (Candidate.PLUGIN_ENGINE, Candidate.PLAIN_ENGINE)


def open_backend(
    bundle: Bundle, name: BackendName = BackendName.AUTO, building: Building | None = None
) -> Backend:
    """A back end that is asked for by name never falls back to another."""
    from crowdgauge_engine.backends.openvino_cpu import OpenVinoBackend
    from crowdgauge_engine.backends.supervisor import Supervisor

    building = building or Building()
    if name is BackendName.OPENVINO:
        return OpenVinoBackend(bundle)
    if name is BackendName.AUTO:
        return Supervisor(bundle, (*ENGINES, Candidate.TORCH_GPU), OpenVinoBackend(bundle), building)
    try:
        return Supervisor(
            bundle, ENGINES if name is BackendName.TENSORRT else (Candidate.TORCH,), None, building
        )
    except BackendFailed as error:
        raise UserError(f"The {name} back end cannot run. {error}") from None
