"""A run's folder: the state to resume from, and the best weights so far."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from crowdgauge_engine.errors import UserError


@dataclass(frozen=True)
class RunFolder:
    path: Path
    identity: dict[str, Any]
    """What must be the same for a run to be resumed."""

    def save_state(self, state: dict[str, Any]) -> None:
        torch.save({"identity": self.identity, **state}, self.path / "state.part")
        (self.path / "state.part").replace(self.path / "state.pt")

    def load_state(self) -> dict[str, Any] | None:
        if not (self.path / "state.pt").exists():
            return None
        state: dict[str, Any] = torch.load(self.path / "state.pt", map_location="cpu", weights_only=True)
        changed = [key for key, value in self.identity.items() if state["identity"].get(key) != value]
        if changed:
            raise UserError(f"{self.path} holds a run with another {changed[0]}: give a new --run-dir.")
        return state

    def save_best(self, network: torch.nn.Module) -> None:
        weights = {name: tensor.contiguous() for name, tensor in network.state_dict().items()}
        save_file(weights, self.path / "best.part")
        (self.path / "best.part").replace(self.path / "best.safetensors")

    def load_best(self) -> dict[str, torch.Tensor]:
        return load_file(self.path / "best.safetensors")
