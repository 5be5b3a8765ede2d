"""ShanghaiTech, under the folder names that its various copies use."""

from pathlib import Path

import numpy as np

from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import IMAGE_SUFFIXES
from crowdgauge_training.labels.image import LabelledImage, Points

TERMS = "ShanghaiTech, Zhang et al., CVPR 2016; BSD-2-Clause repository, part A's photos are from the web"


def truth_folder(split: Path) -> Path | None:
    return next((split / name for name in ("ground_truth", "ground-truth") if (split / name).is_dir()), None)


def read_split(split: Path, truth: Path) -> list[LabelledImage]:
    """`split` is a `train_data` or `test_data` folder."""
    paths = sorted(path for path in split.glob("images/[!.]*") if path.suffix.lower() in IMAGE_SUFFIXES)
    return [LabelledImage(path, _read_heads(truth / f"GT_{path.stem}.mat")) for path in paths]


def _read_heads(path: Path) -> Points:
    from scipy.io.matlab import MatReadError, loadmat

    if not path.is_file():
        raise UserError(f"{path} is missing, so its image has no labels.")
    try:
        location = loadmat(path, simplify_cells=True)["image_info"]["location"]
        return np.asarray(location, np.float64).reshape(-1, 2)
    except (OSError, MatReadError, ValueError, LookupError, TypeError):
        raise UserError(f"{path} is not a ShanghaiTech label file, or is damaged.") from None
