"""Whether a hidden crowd is unknown, and a visible one known: real H.264, counting, sight checks and alarms.

python -m benchmarks.sight DATA [MODEL] [PICTURES]
"""

import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks import footage, spoilers
from crowdgauge.counting.models import Models
from crowdgauge.readings import Origin
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.frames import Frame, images_in, read_image, size_wh
from crowdgauge_training.evaluation import evenly
from crowdgauge_training.labels import require_sets
from tests.rigs.watching import Watching

_FEWEST_PEOPLE = 200


class Tally:
    def __init__(self) -> None:
        self.losses: list[float] = []
        self.unknown: list[bool] = []
        self.runs = self.cleared = 0

    def __str__(self) -> str:
        losses, unknown = np.array(self.losses), np.array(self.unknown)
        shares = (
            f"{unknown[chosen].mean():6.1%} of {chosen.sum():5}" if chosen.any() else " " * 15
            for chosen in (losses > 0.3, losses < 0.1)
        )
        return f"{'   '.join(shares)}   {self.cleared} of {self.runs}"


def spoilt_crowds(counter: Counter, pictures: list[Frame]) -> None:
    tallies = defaultdict(Tally)
    ways = [(strength, speed) for strength in footage.STRENGTHS for speed in footage.SPEEDS]
    for number, picture in enumerate(pictures):
        scene = footage.alive(picture, restlessness_px=6 * (number % 2), seed=number)
        clear = np.median(
            [counter.density(each).count for _, each in footage.streamed((t, scene(t)) for t in range(5))]
        )
        for kind, spoil in enumerate(spoilers.TUNED_ON + spoilers.HELD_OUT):
            strength, speed = ways[(5 * number + number // len(ways) + kind) % len(ways)]
            watching = Watching(counter, capacity=round(0.85 * clear))
            group = "tuned on" if spoil in spoilers.TUNED_ON else "held out"
            start = "" if footage.SPEEDS[speed] else ", from the start"
            counted_in = [tallies[f"{group}{start}: {each}"] for each in (spoil.__name__, "ALL")]
            counted_in += [tallies["EVERY RUN"], *([] if start else [tallies[f"{group}, {speed}"]])]
            for time_s, frame_bgr in footage.streamed(
                footage.spoilt(scene, spoil, strength, footage.SPEEDS[speed])
            ):
                reading = watching.sees(frame_bgr, time_s)
                count = (watching.view.density or counter.density(frame_bgr)).count
                for tally in counted_in:
                    tally.losses.append(1 - count / clear)
                    tally.unknown.append(reading.count is None)
            for tally in counted_in:
                tally.runs += 1
                tally.cleared += "cleared" in watching.crowd_story()
    print(f"{'Unknown, of readings that lose':48}{'over 30%':>15}{'under 10%':>18}   Alarms cleared")
    for name in sorted(tallies):
        print(f"{name:48}{tallies[name]}")


def crowds_that_leave(counter: Counter, pictures: list[Frame], places: list[Path]) -> None:
    cleared = defaultdict(list)
    for number, picture in enumerate(pictures):
        frame_wh = size_wh(picture)
        ground = footage.floor(frame_wh, 1.5 * (number % 4), joints=number % 3 == 0, seed=number)
        if number % 2:
            ground[: frame_wh[1] // 6] = footage.resize(read_image(places[number]), frame_wh)[
                : frame_wh[1] // 6
            ]
        clips = {
            "all together": footage.walking_away(footage.alive(picture, 3), ground, 20),
            "one by one": footage.dispersing(ground, 20, number),
        }
        for name, clip in clips.items():
            # As a replay: a photo's scenery leaves with its crowd, which live would be a moved camera.
            watching = Watching(counter, capacity=100, origin=Origin.REPLAY)
            for time_s, frame_bgr in footage.streamed(clip):
                watching.sees(frame_bgr, time_s)
            cleared[name].append(watching.crowd_story()[-1:] == ["cleared"])
    for name, each in cleared.items():
        print(f"Crowds that leave {name}, from a floor never seen: {sum(each)} of {len(each)} alarms cleared")


def clear_clips(data: Path) -> Iterator[tuple[str, footage.Footage]]:
    yield "Mall", ((index / 2, read_image(path)) for index, path in enumerate(images_in(data / "mall/test")))
    with av.open(str(data / "motion/pets/view1.mp4")) as video:
        yield (
            "PETS",
            ((index / 7, frame.to_ndarray(format="bgr24")) for index, frame in enumerate(video.decode())),
        )


def cost_ms(counter: Counter, picture: Frame) -> np.ndarray:
    """Of all that is done with a 720p frame beside the network, at ten counts a second and on one core."""
    scene, watching, took_s = footage.alive(footage.resize(picture, (1280, 720)), 6), Watching(counter), []
    for time_s in np.arange(200) / 10:
        frame = watching.captured(scene(time_s), time_s)
        start_s = time.perf_counter()
        prepared = watching.counting.prepare(frame, counter)
        paused_s = time.perf_counter()
        (cells,) = counter.infer([prepared.for_network])
        resumed_s = time.perf_counter()
        watching.counting.judge(frame, watching.origin, prepared, cells, Models(counter))
        took_s.append(time.perf_counter() - resumed_s + paused_s - start_s)
    return 1000 * np.array(took_s[1:])


def main(folder: str, model: str = "haf-lite", how_many: str = "30") -> None:
    cv2.setNumThreads(1)
    counter, data = Counter.open(model), Path(folder)
    (dense,) = require_sets(data / "shanghaitech/part_A/test_data")
    chosen = evenly([each for each in dense.images if len(each.heads_xy) >= _FEWEST_PEOPLE], int(how_many))
    pictures = [footage.as_a_camera_frames(read_image(each.path)) for each in chosen]
    took_ms = cost_ms(counter, pictures[0])
    print(f"The checks take {took_ms.mean():.2f} ms a frame at 720p, p95 {np.percentile(took_ms, 95):.2f}.")
    for name, clip in clear_clips(data):
        watching = Watching(counter)
        unknown = [
            watching.sees(frame_bgr, time_s).count is None for time_s, frame_bgr in footage.streamed(clip)
        ]
        print(f"{name}, clear: {sum(unknown)} of {len(unknown)} readings unknown")
    crowds_that_leave(counter, pictures[:12], images_in(data / "empty/test"))
    spoilt_crowds(counter, pictures)


if __name__ == "__main__":
    main(*sys.argv[1:])
