"""Labelled pictures."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Points: TypeAlias = NDArray[np.float64]
"""N × 2, as x and y in pixels of the upright image."""
Split = Literal["train", "validation", "test"]
MAX_LABEL_FILE_MB = 50
OWN_TERMS = "the user's own labels"


def inside(points_xy: Points, frame_wh: tuple[int, int]) -> NDArray[np.bool_]:
    return np.asarray(((points_xy >= 0) & (points_xy < frame_wh)).all(axis=1))


@dataclass(frozen=True, eq=False)
class LabelledImage:
    path: Path
    heads_xy: Points
    """Every labelled point, with duplicates and those beyond the edge, as published figures count them."""
    label_file: Path | None = None
    lines: tuple[int, ...] = ()
    """Of each point, where the file has one for each."""
    labelled_wh: tuple[int, int] | None = None
    """The size of the picture on which the points were placed, where the file says."""

    def where(self, point: int = 0) -> str:
        return (
            f"{self.label_file}, line {self.lines[point]}"
            if self.lines
            else str(self.label_file or self.path)
        )

    def digest(self) -> str:
        return digest_of(self.path)


def digest_of(path: Path) -> str:
    """By which a model's card says that it has learned from this picture."""
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


@dataclass
class LabelledSet:
    images: list[LabelledImage]
    terms: str = OWN_TERMS
    notes: list[str] = field(default_factory=list)
    """What the files hold that is not used, for the user to hear."""
    name: str = ""
    folder: Path | None = None
    split: Split | None = None
    """None where the folder does not say."""
    partly_labelled: bool = False
    """Some people have no label, so only what a model finds near the labels can be judged."""

    @property
    def own_labels(self) -> bool:
        return self.terms == OWN_TERMS


@dataclass(frozen=True)
class EmptyScenes:
    """Folders of pictures with nobody in them."""

    folders: Sequence[Path]
    terms: str
