"""A back end is trusted only once it has counted a built-in crowd as the CPU does."""

from importlib import resources
from pathlib import Path

import numpy as np

from crowdgauge_engine.backends.interface import Backend, BackendFailed
from crowdgauge_engine.backends.worker import Worker
from crowdgauge_engine.frames import Frame, read_image, resize

_COUNT_TOLERANCE = 0.01
_MAP_TOLERANCE = 0.05
"""Of the cells' absolute differences, added up: the right count in the wrong places must not pass."""


def built_in_frame() -> Frame:
    return read_image(Path(str(resources.files("crowdgauge_assets") / "trial.jpg")))


def require_agreement(worker: Worker, reference: Backend) -> None:
    """Every engine gets a full batch and one frame more, alternately mirrored, so that a mix-up shows."""
    for profile in worker.profiles:
        frame_bgr = resize(built_in_frame(), profile.usual_wh)
        pair = [frame_bgr, frame_bgr[:, ::-1].copy()]
        expected = reference.infer(pair)
        for index, cells in enumerate(
            worker.infer([pair[k % 2] for k in range(profile.batch + 1)], first=True)
        ):
            wanted = expected[index % 2]
            people = max(float(wanted.sum()), 10)
            if not abs(cells.sum() - wanted.sum()) <= _COUNT_TOLERANCE * people:
                raise BackendFailed(
                    f"its test count was {cells.sum():.1f} where the CPU counts {wanted.sum():.1f}"
                )
            if cells.shape != wanted.shape or np.abs(cells - wanted).sum() > _MAP_TOLERANCE * people:
                raise BackendFailed("it placed the test frame's crowd differently from the CPU")
