"""How a model's counts move when pictures get worse.

python -m benchmarks.robustness MODEL DATA [EVERY_NTH]
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from crowdgauge_engine.counter import Counter
from crowdgauge_engine.frames import images_in, read_image
from crowdgauge_training.labels import require_sets

CHANGES = {
    "unchanged": lambda frame: frame,
    "grey": lambda frame: cv2.cvtColor(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR),
    "JPEG quality 30": lambda frame: cv2.imdecode(
        cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, 30])[1], 1
    ),
    "enlarged twofold": lambda frame: cv2.resize(frame, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC),
}
NOTHING = {
    "black": np.zeros((720, 1280, 3), np.uint8),
    "white": np.full((720, 1280, 3), 255, np.uint8),
    "noise": np.random.default_rng(0).integers(0, 256, (720, 1280, 3), np.uint8),
}


def main(model: str, data: str, every_nth: str = "1") -> None:
    counter = Counter.open(model)
    for name, frame_bgr in NOTHING.items():
        print(f"{name}: {counter.density(frame_bgr).count:.2f}")
    empty = [counter.density(read_image(path)).count for path in images_in(Path(data, "empty/test"))]
    print(
        f"{len(empty)} empty scenes: mean {np.mean(empty):.2f}, median {np.median(empty):.2f}, highest "
        f"{np.sort(empty)[:-4:-1].round(1)}"
    )
    (streets,) = require_sets(Path(data, "shanghaitech/part_B/test_data"))
    images = streets.images[:: int(every_nth)]
    totals = np.sum(
        [
            [counter.density(change(read_image(image.path))).count for change in CHANGES.values()]
            for image in images
        ],
        axis=0,
    )
    for name, total in zip(CHANGES, totals, strict=True):
        print(f"{len(images)} of part B, {name}: {total:.0f} people, {total / totals[0] - 1:+.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
