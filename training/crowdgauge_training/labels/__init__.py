"""Finding and reading labelled images. The format is recognised from the folder."""

from pathlib import Path

from crowdgauge_engine.errors import UserError
from crowdgauge_training.labels import data_sets, points_csv, tools
from crowdgauge_training.labels.image import LabelledSet, Split

_SPLITS: dict[str, Split] = {"test": "test", "test_data": "test", "train": "train", "train_data": "train"}
_READERS = (
    points_csv.read_folder,
    data_sets.read_shanghaitech,
    data_sets.read_ucf,
    data_sets.read_mall,
)


def split_named_by(folder: Path) -> Split | None:
    return _SPLITS.get(folder.name.lower()) or _SPLITS.get(folder.resolve().name.lower())


def find_sets(
    folder: Path, depth: int = 3, split: Split | None = None, boxes_are_heads: bool = False
) -> list[LabelledSet]:
    """Every labelled set in a folder: itself, or those a few levels below it, which inherit its split."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder.")
    split = "test" if split == "test" else split_named_by(folder) or split
    folder = folder.resolve()
    if found := next(filter(None, (read(folder) for read in _READERS)), None) or tools.read_exports(
        folder, boxes_are_heads
    ):
        found.name, found.split = f"{folder.parent.name}/{folder.name}" if split else folder.name, split
        found.folder = folder
        return [found]
    # Zips made on a Mac carry a __MACOSX twin of every folder.
    below = sorted(path for path in folder.glob("[!._]*") if path.is_dir()) if depth else []
    return [found for child in below for found in find_sets(child, depth - 1, split, boxes_are_heads)]


def require_sets(folder: Path, boxes_are_heads: bool = False) -> list[LabelledSet]:
    found = find_sets(folder, boxes_are_heads=boxes_are_heads)
    if sets := [each for each in found if each.images]:
        sets[0].notes += [note for each in found if not each.images for note in each.notes]
        return sets
    expected = "Expected a points.csv, points from CVAT, LabelMe or Label Studio, or a public data set."
    raise UserError(
        f"{folder} holds no labels. {' '.join(note for each in found for note in each.notes) or expected}"
    )
