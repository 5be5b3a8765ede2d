"""Finding and reading labelled images."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from crowdgauge_engine.errors import UserError
from crowdgauge_training.labels import points_csv, shanghaitech
from crowdgauge_training.labels.image import LabelledImage

Split = Literal["train", "test"]


@dataclass(frozen=True)
class LabelledSet:
    name: str
    terms: str
    images: list[LabelledImage]
    split: Split | None
    """None where the folder does not say."""
    own_labels: bool = False


_SPLITS: dict[str, Split] = {"test": "test", "test_data": "test", "train": "train", "train_data": "train"}


def find_sets(folder: Path, depth: int = 3, split: Split | None = None) -> list[LabelledSet]:
    """Every labelled set in a folder: itself, or those a few levels below it, which inherit its split."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder.")
    named = _SPLITS.get(folder.name.lower()) or _SPLITS.get(folder.resolve().name.lower())
    split = "test" if split == "test" else named or split
    folder = folder.resolve()
    name = f"{folder.parent.name}/{folder.name}" if split else folder.name
    if (folder / points_csv.FILE_NAME).is_file():
        images = points_csv.read_points_csv(folder / points_csv.FILE_NAME)
        return [LabelledSet(name, "the user's own labels", images, split, own_labels=True)] if images else []
    if truth := shanghaitech.truth_folder(folder):
        images = shanghaitech.read_split(folder, truth)
        return [LabelledSet(name, shanghaitech.TERMS, images, split)] if images else []
    # Zips made on a Mac carry a __MACOSX twin of every folder.
    below = sorted(path for path in folder.glob("[!._]*") if path.is_dir()) if depth else []
    return [found for child in below for found in find_sets(child, depth - 1, split)]


def require_sets(folder: Path) -> list[LabelledSet]:
    if sets := find_sets(folder):
        return sets
    raise UserError(f"{folder} holds no labels: expected rows in a points.csv, or ShanghaiTech's folders.")
