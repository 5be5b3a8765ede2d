"""A model's card: what it needs to count, what it learned from, and how well it measured."""

import math
from typing import Final, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat

FORMAT_VERSION: Final = 2
STRIDE: Final = 8
"""Pixels of the working frame to one cell of the density map."""
SIZE_MULTIPLE = 2 * STRIDE
"""The network halves its grid once more inside."""
MAX_ENLARGEMENT = 2.0
MIN_SCALE, MAX_SCALE = 0.25, 4.0
RANGE_POWERS = (0.5, 1.0, 1.5)
"""Errors by chance, those that grow with the crowd, and those of ever smaller heads."""
_MAX_WORKING_PIXELS = 3840 * 2160

Architecture = Literal["haf-lite", "haf-dino", "haf-vgg16"]


def rounded_side(pixels: float) -> int:
    return max(2, round(pixels / SIZE_MULTIPLE)) * SIZE_MULTIPLE


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Normalisation(_Section):
    """Applied by the network's own first layer, so that no caller can apply another."""

    mean_bgr: tuple[float, float, float] = (103.53, 116.28, 123.675)
    std_bgr: tuple[float, float, float] = (57.375, 57.12, 58.395)


class WorkingSizes(_Section):
    """The range of frame sizes at which the model counts."""

    min_pixels: int = Field(default=640 * 480, gt=0, le=_MAX_WORKING_PIXELS)
    max_pixels: int = Field(default=1280 * 720, gt=0, le=_MAX_WORKING_PIXELS)
    scale: float = Field(default=1.0, gt=0, le=MAX_SCALE)

    def fit(self, frame_wh: tuple[int, int], scale: float | None = None) -> tuple[int, int]:
        """The working size of a frame.

        Sides are rounded to the network's multiple and the frame is resized, never padded, so the
        density map covers exactly the frame.
        """
        pixels = frame_wh[0] * frame_wh[1]
        fitted = min(max(pixels, self.min_pixels), self.max_pixels)
        factor = min(math.sqrt(fitted / pixels), MAX_ENLARGEMENT) * (scale or self.scale)
        return rounded_side(frame_wh[0] * factor), rounded_side(frame_wh[1] * factor)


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


class CountRange(_Section):
    """How far the counts of nine in ten validation pictures were off at most, by the size of the crowd."""

    factors: tuple[NonNegativeFloat, NonNegativeFloat, NonNegativeFloat]
    images: int

    def reach(self, count: float) -> float:
        terms = (
            factor * math.pow(count, power) for factor, power in zip(self.factors, RANGE_POWERS, strict=True)
        )
        return max(sum(terms), 1)


class Card(_Section):
    format_version: Literal[1, 2] = FORMAT_VERSION
    name: str = Field(min_length=1)
    architecture: Architecture
    stride: Literal[8] = STRIDE
    normalisation: Normalisation = Normalisation()
    working_sizes: WorkingSizes = WorkingSizes()
    training: str = ""
    training_data: tuple[TrainingData, ...] = ()
    learned_coloured_light: bool = False
    learned_images: tuple[str, ...] = Field(
        default=(), description="Digests of the frames that it was fine-tuned on"
    )
    measured_errors: tuple[MeasuredError, ...] = ()
    count_range: CountRange | None = None
    int8_count_change: float | None = Field(
        default=None, description="Mean relative change of validation counts in the INT8 form, if it has one"
    )
