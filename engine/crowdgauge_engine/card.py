"""A model's card: what it needs to count, what it learned from, and how well it measured."""

import math
from typing import Final, Literal

from pydantic import BaseModel, ConfigDict, Field

FORMAT_VERSION: Final = 1
STRIDE: Final = 8
"""Pixels of the working frame to one cell of the density map."""
SIZE_MULTIPLE = 2 * STRIDE
"""The network halves its grid once more inside."""
MAX_ENLARGEMENT = 2.0

Architecture = Literal["haf-lite", "haf-vgg16"]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Normalisation(_Section):
    """Applied by the network's own first layer, so that no caller can apply another."""

    mean_bgr: tuple[float, float, float] = (103.53, 116.28, 123.675)
    std_bgr: tuple[float, float, float] = (57.375, 57.12, 58.395)


class WorkingSizes(_Section):
    """The range of frame sizes at which the model counts."""

    min_pixels: int = Field(default=640 * 480, gt=0)
    max_pixels: int = Field(default=1280 * 720, gt=0)
    scale: float = Field(default=1.0, gt=0)

    def fit(self, frame_wh: tuple[int, int], scale: float | None = None) -> tuple[int, int]:
        """The working size of a frame.

        Sides are rounded to the network's multiple and the frame is resized, never padded, so the
        density map covers exactly the frame.
        """
        pixels = frame_wh[0] * frame_wh[1]
        fitted = min(max(pixels, self.min_pixels), self.max_pixels)
        factor = min(math.sqrt(fitted / pixels), MAX_ENLARGEMENT) * (scale or self.scale)
        width, height = (max(2, round(side * factor / SIZE_MULTIPLE)) * SIZE_MULTIPLE for side in frame_wh)
        return width, height


class TrainingData(_Section):
    name: str
    images: int
    terms: str


class MeasuredError(_Section):
    data: str
    images: int
    mae: float
    rmse: float
    bias: float


class Card(_Section):
    format_version: Literal[1] = FORMAT_VERSION
    name: str = Field(min_length=1)
    architecture: Architecture
    stride: Literal[8] = STRIDE
    normalisation: Normalisation = Normalisation()
    working_sizes: WorkingSizes = WorkingSizes()
    training: str = ""
    training_data: tuple[TrainingData, ...] = ()
    learned_images: tuple[str, ...] = Field(
        default=(), description="Digests of the frames that it was fine-tuned on"
    )
    measured_errors: tuple[MeasuredError, ...] = ()
    int8_count_change: float | None = Field(
        default=None, description="Mean relative change of validation counts in the INT8 form, if it has one"
    )
