"""Lines and speeds against tracks: PETS through `analyse`, and Jülich's runs as the simulator draws them.

python -m benchmarks.motion DATA [pets] [live] [juelich] [cost]
"""

import sys
import tempfile
import time
from collections import Counter as Tally
from contextlib import ExitStack
from pathlib import Path

import av
import cv2
import numpy as np

from crowdgauge.counting.motion import EVERY_S, Motion
from crowdgauge.venue.calibration import Calibration
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.demo import floor_outline
from crowdgauge.venue.model import EMPTY_VENUE
from crowdgauge.venue.saving import VenueFile
from crowdgauge_engine.counter import Counter
from crowdgauge_training.simulation.crowd import BARRIER_Y_M
from crowdgauge_training.simulation.pinhole import PinholeCamera
from crowdgauge_training.simulation.trajectories import Trajectories
from crowdgauge_training.simulation.venue import SimulatedVenue
from tests.rigs.program import logged_rows, recorded, run
from tests.rigs.rtsp import RtspCamera
from tests.rigs.video import encode_stream, write_video

_WH, _FPS, _FRAMES, _HEAD_SHARE = np.array((768, 576)), 7, 795, 0.1
_LINES = {f"x{x}": ((x / 768, 1.0), (x / 768, 0.0)) for x in (200, 300, 380, 500, 580, 660)}
_LINES |= {f"y{y}": ((0.0, y / 576), (1.0, y / 576)) for y in (170, 220)}
_LENS, _MIDDLE_Y_M, _HALF_M = PinholeCamera(7, 35, 60), 5, 1.5


def analysed(video: Path, camera: dict[str, object], folder: Path) -> Path:
    venue = EMPTY_VENUE.changed(cameras=[CameraSettings.checked(name="a", source=str(video), **camera)])
    VenueFile(folder / "v.toml", new=True).save(venue)
    done = run(
        "analyse", video, "--venue", folder / "v.toml", "--log", folder / "log", "--start", "2027-03-01 12:00"
    )
    assert done.returncode == 0, done.stderr
    return folder / "log"


def crossings(rows: list[dict[str, str]], line: str) -> np.ndarray:
    return np.sum(
        [(float(row["in"]), float(row["out"])) for row in rows if row["line"] == line and row["in"]], axis=0
    )


def mean_speed(log: Path) -> float:
    """Of each person and second."""
    return recorded(log, "SELECT sum(speed * count) / sum(count) FROM readings WHERE speed IS NOT NULL")[0][0]


def pets_error(tracks: np.ndarray, rows: list[dict[str, str]], frames: np.ndarray) -> float:
    truth = np.zeros((len(_LINES), 2))
    for own in (tracks[tracks[:, 1] == person] for person in np.unique(tracks[:, 1])):
        heads = (own[:, 2:4] + own[:, 4:6] * (0.5, _HEAD_SHARE)) / _WH
        for index, (name, (start, _)) in enumerate(_LINES.items()):
            axis = "xy".index(name[0])
            changes = np.diff((heads[:, axis] > start[axis]).astype(int))
            times = np.bincount(frames % _FRAMES, minlength=_FRAMES)[own[1:, 0].astype(int)]
            truth[index] += times @ (changes > 0), times @ (changes < 0)
    return np.abs([crossings(rows, name) for name in _LINES] - truth).sum() / truth.sum()


def pets_tracks(data: Path) -> np.ndarray:
    tracks = np.loadtxt(data / "motion/pets/tracks.csv", delimiter=",", skiprows=1)
    return tracks[np.lexsort(tracks.T[:2])]


def pets(data: Path, folder: Path) -> None:
    tracks = pets_tracks(data)
    feet = (tracks[:, 2:4] + tracks[:, 4:6] * (0.5, 1)) / _WH
    to_frame, _ = cv2.findHomography(tracks[:, 6:], feet)
    corners = cv2.perspectiveTransform(
        np.array([[(-14, -12), (-6, -12), (-6, -4), (-14, -4)]], float), to_frame
    )[0]
    # The camera's height follows from its published calibration.
    calibration = Calibration(
        corners=corners.tolist(), width_m=8, length_m=8, camera_height_m=7.07, aspect=4 / 3
    )
    camera = {
        "lines": [{"name": name, "points": points} for name, points in _LINES.items()],
        "calibration": calibration,
    }
    camera["zones"] = [{"name": "view", "polygon": [[0, 0], [1, 0], [1, 1], [0, 1]]}]
    log = analysed(data / "motion/pets/view1.mp4", camera, folder)
    same = tracks[_FPS:, 1] == tracks[:-_FPS, 1]
    speed = np.hypot(*(tracks[_FPS:, 6:] - tracks[:-_FPS, 6:])[same].T).mean()
    error = pets_error(tracks, logged_rows(log, "lines"), np.arange(_FRAMES))
    print(f"PETS, analysed: lines off by {error:.1%}; {mean_speed(log):.2f} m/s, truly {speed:.2f}")


def live(data: Path, folder: Path) -> None:
    with av.open(str(data / "motion/pets/view1.mp4")) as video:
        stream = encode_stream(folder, [each.to_ndarray(format="bgr24") for each in video.decode()], fps=_FPS)
    lines = ", ".join(
        f'{{ name = "{name}", points = {np.array(points).tolist()} }}' for name, points in _LINES.items()
    )
    with ExitStack() as running:
        cameras = [running.enter_context(RtspCamera(stream)) for _ in range(4)]
        entries = (
            f"[[camera]]\nname = '{k}'\nsource = '{each.url()}'\nline = [{lines}]\n"
            for k, each in enumerate(cameras)
        )
        (folder / "v.toml").write_text("version = 1\n" + "".join(entries))
        run("record", folder / "v.toml", "--log", folder / "log", "--duration", _FRAMES / _FPS + 5)
    for name in "0123":
        ((first_s, last_s),) = recorded(
            folder / "log",
            (
                "SELECT min(unix_s), max(unix_s) FROM readings WHERE camera "
                f"= '{name}' AND crossed_in IS NOT NULL"
            ),
        )
        rows = [row for row in logged_rows(folder / "log", "lines") if row["camera"] == name]
        error = pets_error(pets_tracks(data), rows, np.arange(first_s * _FPS, last_s * _FPS))
        print(f"PETS, live, camera {name} of four: lines off by {error:.1%}")


def juelich(data: Path, folder: Path) -> None:
    y_m = BARRIER_Y_M + _MIDDLE_Y_M
    # Each run, how it is turned to go across the picture, its seconds, and half its corridor's width.
    for name, turn, (first_s, last_s), half_m in (
        ("one-way", 90, (5, 50), 0.9),
        ("two-way", 0, (20, 65), 2),
        ("jam", 90, (30, 75), 0.9),
        ("bottleneck", 90, (5, 50), 1.5),
    ):
        crowd = Trajectories(data / f"motion/juelich/{name}.csv", (0, y_m), turn)
        venue, times_s = SimulatedVenue(7, _LENS, crowd=crowd), np.arange(first_s, last_s, 1 / _FPS)
        video = write_video(folder / f"{name}.mp4", [venue.frame(each) for each in times_s], _FPS)
        ends = _LENS.project([(0, y_m - 3, 1.6), (0, y_m + 3, 1.6)]) / _LENS.frame_wh
        zone = floor_outline(_LENS, _HALF_M, _MIDDLE_Y_M - half_m, _MIDDLE_Y_M + half_m)
        camera = {
            "calibration": Calibration(
                corners=floor_outline(_LENS, 3, 1, 7), width_m=6, length_m=6, camera_height_m=_LENS.height_m
            ),
            "lines": [{"name": "middle", "points": ends.tolist()}],
            "zones": [
                {"name": "way", "polygon": zone, "on_floor": True, "limits": [5.5, 7, 9], "one_way": 90}
            ],
        }
        (folder / name).mkdir()
        log, crossed, moved_m = analysed(video, camera, folder / name), np.zeros(2), []
        for now, then in ((crowd.at(each), crowd.at(each + 1)) for each in range(first_s, last_s - 1)):
            _, one, other = np.intersect1d(now.identity, then.identity, return_indices=True)
            start, end = now.floor_xy_m[one], then.floor_xy_m[other]
            crossed += (
                ((start[:, 0] < 0) & (end[:, 0] >= 0)).sum(),
                ((start[:, 0] >= 0) & (end[:, 0] < 0)).sum(),
            )
            moved_m += list(
                np.hypot(*(end - start)[(np.abs(start - (0, y_m)) < (_HALF_M, half_m)).all(axis=1)].T)
            )
        found = crossings(logged_rows(log, "lines"), "middle")
        words = Tally(row["movement"] for row in logged_rows(log, "motion")).most_common(2)
        alarms = [kind for (kind,) in recorded(log, "SELECT DISTINCT kind FROM alarm_events")]
        models = dict(recorded(log, "SELECT model, count(*) FROM readings WHERE zone = 'all' GROUP BY 1"))
        print(
            f"{name}: {found.round()} across, truly {crossed}; {mean_speed(log):.2f} m/s, truly "
            f"{np.mean(moved_m):.2f}; {words}; alarms {alarms}; {models}"
        )


def cost(_data: Path, _folder: Path) -> None:
    from crowdgauge.venue.demo import drill_venue

    cv2.setNumThreads(1)
    camera, venue, counter, motion = drill_venue().cameras[0], SimulatedVenue(), Counter.open(), Motion()
    frames = [venue.frame(30 + EVERY_S * each) for each in range(40)]
    maps = [counter.density(each).cells for each in frames]
    started_s = time.thread_time()
    for index, pair in enumerate(zip(frames, maps, strict=True)):
        motion.follow(camera, *pair, EVERY_S * index, lambda _: None)
    print(
        "720p, a line and two zones: "
        f"{(time.thread_time() - started_s) / (len(frames) * EVERY_S):.1%} of a core"
    )


def main(data: str, *parts: str) -> None:
    for part in (each for each in (pets, live, juelich, cost) if not parts or each.__name__ in parts):
        with tempfile.TemporaryDirectory() as folder:
            part(Path(data).resolve(), Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
