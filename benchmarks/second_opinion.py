"""What `--model auto` logs, through H.264, the station and the record, on a stepped clock.

python -m benchmarks.second_opinion DATA
"""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import av
import numpy as np

from benchmarks import footage
from crowdgauge.venue.loading import venue_from
from crowdgauge_engine.bundle import AUTO_MODEL, CAREFUL_MODEL, DEFAULT_MODEL
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.frames import Frame, images_in, read_image
from crowdgauge_training.labels import require_sets
from tests.rigs.program import logged_rows
from tests.rigs.stepped import playing, stepped_station

_STILL_S = 15


def logged(frames_bgr: Sequence[Frame], fps: float, fast: Counter, careful: Counter) -> list[dict[str, str]]:
    even = ((0, each[: len(each) // 2 * 2, : each.shape[1] // 2 * 2]) for each in frames_bgr)
    scenes = {"gate": playing([frame_bgr for _, frame_bgr in footage.streamed(even)], fps)}
    with tempfile.TemporaryDirectory() as log:
        with stepped_station(fast, scenes, Path(log), careful=careful) as (station, _):
            station.watch(venue_from(["rtsp://camera.example/gate"]))
            station.clock.passes(len(frames_bgr) / fps)
        return [row for row in logged_rows(Path(log)) if row["count"]]


def main(folder: str) -> None:
    data, models = Path(folder), (Counter.open(AUTO_MODEL), Counter.open(CAREFUL_MODEL))

    def of_still(path: Path) -> list[dict[str, str]]:
        return logged(list(map(footage.alive(read_image(path), 2), range(_STILL_S))), 1, *models)

    for image in require_sets(data / "validation/steep")[0].images:
        last = of_still(image.path)[-1]
        print(f"{image.path.name}: {float(last['count']) / len(image.heads_xy):.0%} by {last['model']}")
    for path in images_in(data / "empty/test"):
        if (alone := models[0].density(read_image(path)).count) > 1:
            most = max((float(row["count"]) for row in of_still(path)), default=np.nan)
            print(f"{path.name}: at most {most:.1f}, where {DEFAULT_MODEL} alone counts {alone:.1f}")
    with av.open(str(data / "motion/pets/view1.mp4")) as video:
        pets = [frame.to_ndarray(format="bgr24") for frame in video.decode()]
    for name, frames_bgr, fps in (
        ("Mall", [*map(read_image, images_in(data / "mall/test"))], 2),
        ("PETS", pets, 7),
    ):
        by_fast = [row["model"] == DEFAULT_MODEL for row in logged(frames_bgr, fps, *models)]
        print(f"{name}: {DEFAULT_MODEL} counts {np.mean(by_fast):.0%} of {len(by_fast)} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
