"""How a model's counts move when pictures get worse.

python -m benchmarks.robustness MODEL DATA [EVERY_NTH]
"""

import sys
import tempfile
from pathlib import Path

import av
import cv2
import numpy as np

from crowdgauge_engine.counter import Counter
from crowdgauge_engine.frames import images_in, read_image
from crowdgauge_training.labels import require_sets
from tests.rigs.video import encode_stream

CHANGES = {
    "unchanged": lambda frame: frame,
    "grey": lambda frame: cv2.cvtColor(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR),
    "JPEG quality 30": lambda frame: cv2.imdecode(
        cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, 30])[1], 1
    ),
    "enlarged twofold": lambda frame: cv2.resize(frame, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC),
    "blurred by 1.5 px": lambda frame: cv2.GaussianBlur(frame, (0, 0), 1.5),
    "a third as bright": lambda frame: frame // 3,
    "washed out": lambda frame: frame // 2 + 110,
    "noise of 10 levels": lambda frame: cv2.add(
        frame, np.random.default_rng(0).normal(0, 10, frame.shape), dtype=cv2.CV_8U
    ),
}
NOTHING = {
    "black": np.zeros((720, 1280, 3), np.uint8),
    "white": np.full((720, 1280, 3), 255, np.uint8),
    "noise": np.random.default_rng(0).integers(0, 256, (720, 1280, 3), np.uint8),
}


def through_h264(frames_bgr: list[np.ndarray], crf: int) -> list[np.ndarray]:
    decoder = av.CodecContext.create("h264", "r")
    with tempfile.TemporaryDirectory() as name:
        encode_stream(Path(name), frames_bgr, crf=crf)
        packets = [av.Packet(path.read_bytes()) for path in sorted(Path(name).iterdir())]
    return [frame.to_ndarray(format="bgr24") for each in (*packets, None) for frame in decoder.decode(each)]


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
    (dense,) = require_sets(Path(data, "shanghaitech/part_A/test_data"))
    images = dense.images[:: int(every_nth)]
    frames_bgr = [counter.at_working_size(read_image(image.path)) for image in images]
    labelled = sum(len(image.heads_xy) for image in images)
    for crf in (20, 30, 40):
        total = sum(counter.density(through_h264([frame], crf)[0]).count for frame in frames_bgr)
        print(f"Part A, each as H.264 at CRF {crf}: {total / labelled - 1:+.1%} against its labels")
    (mall,) = require_sets(Path(data, "mall/test"))
    frames_bgr = [read_image(image.path) for image in mall.images]
    labelled = sum(len(image.heads_xy) for image in mall.images[:: int(every_nth)])
    for crf in (12, 21, 28):
        total = sum(
            counter.density(frame).count for frame in through_h264(frames_bgr, crf)[:: int(every_nth)]
        )
        print(f"Mall as H.264 at CRF {crf}: {total / labelled - 1:+.1%} against its labels")


if __name__ == "__main__":
    main(*sys.argv[1:])
