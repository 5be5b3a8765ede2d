"""Memory and reaction times on this machine. Run `make benchmark` with nothing else running."""

import os
import tempfile
import time
from datetime import datetime
from pathlib import Path

import psutil

from crowdgauge_engine.frames import Frame
from crowdgauge_training.simulation.venue import SimulatedVenue
from tests.rigs.program import logged_rows, started, wait_for
from tests.rigs.rtsp import RtspCamera
from tests.rigs.video import encode_stream

CAMERA_FPS = 25
WATCH_S = 60


def seconds_until(log: Path, counting: bool) -> float:
    """From now to the time of the first such row."""
    start_s = time.time()

    def delays_s() -> list[float]:
        rows = [row for row in logged_rows(log) if (row["status"] == "ok") == counting]
        delays = (datetime.fromisoformat(row["time"]).timestamp() - start_s for row in rows)
        return [delay for delay in delays if delay > 0]

    return wait_for(delays_s)[0]


def whole_app(frames_bgr: list[Frame], folder: Path) -> None:
    stream, log = encode_stream(folder, frames_bgr, fps=CAMERA_FPS), folder / "log"
    os.environ["XDG_CONFIG_HOME"] = str(folder / "config")
    with RtspCamera(stream) as camera, started("watch", camera.url(), "--log", log) as app:
        seconds_until(log, counting=True)
        processes = [psutil.Process(app.pid), *psutil.Process(app.pid).children()]
        cpu_s, resident = -sum(sum(each.cpu_times()[:2]) for each in processes), []
        for _ in range(WATCH_S):
            time.sleep(1)
            resident.append(sum(each.memory_info().rss for each in processes))
        cpu_s += sum(sum(each.cpu_times()[:2]) for each in processes)
        print(f"Window, one 1280×720 camera: {max(resident) / 1e6:.0f} MB, {cpu_s / WATCH_S:.1f} cores")

        for fault, fail, mend in [
            ("frozen", camera.freeze, camera.thaw),
            ("killed", camera.kill, camera.start),
        ]:
            fail()
            unknown_s = seconds_until(log, counting=False)
            time.sleep(10)
            mend()
            back_s = seconds_until(log, counting=True)
            print(
                f"Server {fault}: unknown after {unknown_s:.1f} s, counting {back_s:.1f} s after its return"
            )

        camera.freeze()
        start_s = time.perf_counter()
        app.terminate()
        app.wait()
        print(f"Closing, with the camera frozen: {time.perf_counter() - start_s:.1f} s")


def main() -> None:
    venue = SimulatedVenue()
    frames_bgr = [venue.frame(60 + index / CAMERA_FPS) for index in range(4 * CAMERA_FPS)]
    with tempfile.TemporaryDirectory() as folder:
        whole_app(frames_bgr, Path(folder))


if __name__ == "__main__":
    main()
