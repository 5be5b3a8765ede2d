"""Teaching without labels, on a camera that the fast model gets wrong: python -m benchmarks.teaching DATA

The camera is Mall's, upside down. It is taught from 20 frames, and judged on others.
"""

import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from crowdgauge_engine.bundle import CAREFUL_MODEL, DEFAULT_MODEL
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.frames import Frame, images_in, read_image
from tests.rigs.program import run


def upside_down(folder: Path, every: int) -> list[Frame]:
    return [cv2.rotate(read_image(path), cv2.ROTATE_180) for path in images_in(folder)[::every]]


def main(data: str) -> None:
    held_out = upside_down(Path(data, "mall/test"), 5)
    with tempfile.TemporaryDirectory() as name:
        for index, frame_bgr in enumerate(upside_down(Path(data, "mall/label"), 2)):
            cv2.imwrite(f"{name}/{index:02}.png", frame_bgr)
        taught, start_s = Path(name, "taught.cgmodel"), time.monotonic()
        run("finetune", name, "--teacher", CAREFUL_MODEL, "--out", taught, check=True)
        print(f"Taught in {time.monotonic() - start_s:.0f} s")
        teacher, before, after = (
            np.array([counter.density(each).count for each in held_out])
            for counter in map(Counter.open, (CAREFUL_MODEL, DEFAULT_MODEL, taught))
        )
    for when, counts in (("Before", before), ("After", after)):
        print(f"{when}: {np.abs(counts - teacher).sum() / teacher.sum():.1%} from its teacher")


if __name__ == "__main__":
    main(*sys.argv[1:])
