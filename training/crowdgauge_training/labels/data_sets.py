"""The public data sets, as their authors distribute them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import images_in
from crowdgauge_training.labels.image import LabelledImage, LabelledSet, Points

_SHANGHAITECH = (
    "ShanghaiTech, Zhang et al., CVPR 2016; BSD-2-Clause repository, part A's photos are from the web"
)
_UCF = "UCF_CC_50 or UCF-QNRF, Idrees et al., CVPR 2013 and ECCV 2018; assume research only"
_MALL = "Mall, Chen, Loy, Gong and Xiang, BMVC 2012; research only"


def read_shanghaitech(split: Path) -> LabelledSet | None:
    """Of a `train_data` or `test_data` folder. Copies differ in how they spell the labels' folder."""
    truth = next((split / name for name in ("ground_truth", "ground-truth") if (split / name).is_dir()), None)
    if truth is None:
        return None
    files = {path: truth / f"GT_{path.stem}.mat" for path in images_in(split / "images")}
    return _one_file_each(files, lambda content: [content["image_info"]["location"]], _SHANGHAITECH)


def read_ucf(folder: Path) -> LabelledSet | None:
    if not any(folder.glob("[!.]*_ann.mat")):
        return None
    files = {path: path.with_name(f"{path.stem}_ann.mat") for path in images_in(folder)}
    for orphan in sorted(set(folder.glob("[!.]*_ann.mat")) - set(files.values())):
        raise UserError(f"{orphan}: its image is missing.")
    return _one_file_each(files, lambda content: [content["annPoints"]], _UCF)


def read_mall(folder: Path) -> LabelledSet | None:
    file = folder / "mall_gt.mat"
    if not file.is_file():
        return None
    frames = _read_points(file, lambda content: [frame["loc"] for frame in content["frame"]])
    images = [
        LabelledImage(folder / "frames" / f"seq_{number:06}.jpg", xy, file)
        for number, xy in enumerate(frames, 1)
    ]
    for image in images:
        if not image.path.is_file():
            raise UserError(f"{file}: there is no image {image.path}.")
    return LabelledSet(images, _MALL)


def _one_file_each(files: dict[Path, Path], pick: Callable[[Any], list[Any]], terms: str) -> LabelledSet:
    return LabelledSet(
        [LabelledImage(path, _read_points(file, pick)[0], file) for path, file in files.items()], terms
    )


def _read_points(file: Path, pick: Callable[[Any], list[Any]]) -> list[Points]:
    from scipy.io.matlab import MatReadError, loadmat  # Here, as it takes half a second.

    if not file.is_file():
        raise UserError(f"{file} is missing, so its image has no labels.")
    try:
        return [
            np.asarray(each, np.float64).reshape(-1, 2) for each in pick(loadmat(file, simplify_cells=True))
        ]
    except (OSError, MatReadError, ValueError, LookupError, TypeError, NotImplementedError):
        raise UserError(f"{file} is not that data set's label file, or is damaged.") from None
