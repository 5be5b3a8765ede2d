"""Which model counts a camera, and how well it was measured to do so."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, ValidationInfo

from crowdgauge.venue.fields import Settings
from crowdgauge_engine.bundle import AUTO_MODEL, shipped_models
from crowdgauge_engine.card import MAX_SCALE, MIN_SCALE


def _located(model: str, info: ValidationInfo) -> str:
    """Whether the file is there is left to the camera: its loss must not stop the others."""
    return (
        model
        if model in (AUTO_MODEL, *shipped_models())
        else str(((info.context or Path()) / Path(model).expanduser()).resolve())
    )


Model = Annotated[str, Field(min_length=1), AfterValidator(_located)]
Scale = Annotated[float, Field(ge=MIN_SCALE, le=MAX_SCALE, strict=True)]


class Accuracy(Settings):
    """In people a frame, over the whole view, on frames that the model has not learned from."""

    mae: float = Field(ge=0)
    bias: float
    mean_people: float = Field(ge=0)
    frames: int = Field(gt=0)
    fingerprint: str = Field(description="Of the weights and the scale that were measured")

    def __str__(self) -> str:
        return f"typically ±{self.mae:.{0 if self.mae >= 1 else 1}f} in {self.mean_people:.0f}"


class Previous(Settings):
    """What to go back to."""

    default_model: bool = Field(default=False, strict=True, description="It had no model of its own")
    model: Model | None = None
    scale: Scale | None = None
    accuracy: Accuracy | None = None
