"""The window on four cameras, and on a week of history. Run `make benchmark` with nothing else running."""

import sqlite3
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
from PyQt6.QtCore import QEventLoop, Qt, QTimer
from PyQt6.QtWidgets import QApplication

from crowdgauge.bench.timing import END_TO_END, time_counting
from crowdgauge.capture.source import parse_source
from crowdgauge.cli.counting import open_models
from crowdgauge.clock import steady_s
from crowdgauge.records.log_folder import LogFolder
from crowdgauge.records.recorder import Recorder
from crowdgauge.station.station import Station
from crowdgauge.ui import theme
from crowdgauge.ui.application import FRAME_EVERY_S, keep_responsive
from crowdgauge.ui.main_window import MainWindow
from crowdgauge.ui.preferences import Preferences
from crowdgauge.venue.demo import drill_venue
from crowdgauge.venue.model import Venue
from crowdgauge_engine.backends import BackendName
from crowdgauge_engine.bundle import AUTO_MODEL
from crowdgauge_engine.frames import Frame
from crowdgauge_training.simulation.venue import SimulatedVenue
from tests.rigs.rtsp import RtspCamera
from tests.rigs.video import encode_stream

CAMERAS, FPS, FRAMES, WATCH_S = 4, 15, 60, 60
WEEK_S, WEEK_ZONES = 7 * 86400, 3
BITS, BIT_PX = 6, 32


def stamped(frame_bgr: Frame, index: int) -> Frame:
    """With its number in its pixels, which tells when the server sent it."""
    for bit in range(BITS):
        frame_bgr[:BIT_PX, bit * BIT_PX : (bit + 1) * BIT_PX] = 255 * (index >> bit & 1)
    return frame_bgr


def sent_s(frame_bgr: Frame) -> float:
    """On the steady clock: the latest moment at which that frame was due."""
    index = sum(
        1 << bit for bit in range(BITS) if frame_bgr[BIT_PX // 2, bit * BIT_PX + BIT_PX // 2, 1] > 127
    )
    return steady_s() - (time.time() * FPS - index) % FRAMES / FPS


def spin(seconds: float, look: Callable[[], object] = lambda: None) -> float:
    """Runs the window, and returns the longest time for which it did not answer."""
    loop, timer, ticks_s = QEventLoop(), QTimer(), [time.perf_counter()]

    def tick() -> None:
        ticks_s.append(time.perf_counter())
        if look() or ticks_s[-1] - ticks_s[0] > seconds:
            loop.quit()

    timer.setTimerType(Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start(10)
    loop.exec()
    timer.stop()
    return float(np.diff(ticks_s).max())


def watch(window: MainWindow, title: str) -> None:
    sent: dict[tuple[int, float], float] = {}
    painted: defaultdict[int, dict[float, float]] = defaultdict(dict)

    def look() -> None:
        for index, tile in enumerate(window.dashboard.wall.tiles):
            if tile.view and (frame := tile.view.feed.newest) and (index, frame.captured_s) not in sent:
                sent[index, frame.captured_s] = sent_s(frame.frame_bgr)
            if tile.painted and tile.painted.density:
                painted[index].setdefault(tile.painted.counted_s, steady_s())

    stall_s = spin(WATCH_S / 2, look)
    delays_ms = [
        1000 * (at_s - sent[index, key])
        for index in painted
        for key, at_s in painted[index].items()
        if (index, key) in sent
    ]
    slowest = min(len(painted[index]) for index in range(CAMERAS)) / (WATCH_S / 2)
    median, p95 = np.percentile(delays_ms, [50, 95])
    print(f"{title}: the slowest camera shows {slowest:.1f} counts a second")
    print(f"  from the server's sending to the count on screen: median {median:.0f} ms, p95 {p95:.0f} ms")
    print(f"  longest stall: {1000 * stall_s:.0f} ms")


def fill_week(log: Path) -> None:
    LogFolder(log).close()
    with closing(sqlite3.connect(log / "record.sqlite")) as record, record:
        record.execute(
            """WITH RECURSIVE n(k) AS (SELECT 0 UNION ALL SELECT k + 1 FROM n WHERE k < :rows - 1)
               INSERT INTO readings (unix_s, time, camera, zone, status, count, density, peak_density, level,
                   age_s, model, origin, in_csv)
               SELECT :start + k / :places, '', 'Camera ' || (k % :places / :zones),
                   CASE k % :zones WHEN 0 THEN 'all' WHEN 1 THEN 'Barrier' ELSE 'Arena' END, 'ok',
                   k % 997, k % 997 / 200.0, k % 997 / 150.0, 'busy', 0.2, 'haf-lite', 'live', 0 FROM n""",
            {
                "start": int(time.time()) - WEEK_S - 600,
                "places": CAMERAS * WEEK_ZONES,
                "zones": WEEK_ZONES,
                "rows": WEEK_S * CAMERAS * WEEK_ZONES,
            },
        )


def open_week(window: MainWindow) -> None:
    history, start_s = window.pages.history, time.perf_counter()
    window.pages.show_history()
    stall_s = spin(30, lambda: history.loaded)
    history.spans["Week"].click()
    stall_s = max(stall_s, spin(30, lambda: history.loaded and history.loaded.span.seconds == WEEK_S))
    history.repaint()
    took_s = time.perf_counter() - start_s
    print(f"A week of {CAMERAS * WEEK_ZONES} zones opens in {took_s:.2f} s; stall {1000 * stall_s:.0f} ms")


def main() -> None:
    application, scene = QApplication([]), SimulatedVenue()
    theme.apply(application)
    with ExitStack() as running, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        stream = encode_stream(
            folder, [stamped(scene.frame(60 + k / FPS), k) for k in range(FRAMES)], fps=FPS
        )
        fill_week(folder / "log")
        stage = drill_venue().cameras[0]
        sources = (parse_source(running.enter_context(RtspCamera(stream)).url()) for _ in range(CAMERAS))
        cameras = tuple(stage.changed(name=f"Camera {k}", source=source) for k, source in enumerate(sources))
        counter, careful = running.enter_context(open_models(AUTO_MODEL, BackendName.AUTO, None))
        alone_ms = time_counting(counter, [scene.frame(60)], 2).ms[END_TO_END].median
        print(f"With nothing else to do, a count takes {alone_ms:.0f} ms")
        station = running.enter_context(closing(Station(counter, FRAME_EVERY_S, careful=careful)))
        with closing(Recorder(station, folder / "log")) as recorder:
            window = MainWindow(station, recorder, Preferences())
            window.resize(1600, 1000)
            window.show()
            window.venue.open(Venue(version=1, camera=cameras))
            spin(30, lambda: all(view.speed for view in station.snapshot().views))
            keep_responsive()
            spin(3)
            watch(window, f"{CAMERAS} calibrated cameras of 720p at {FPS} frames a second, in a grid")
            window.dashboard.choose("Camera 0")
            watch(window, "The same, with one enlarged")
            open_week(window)


if __name__ == "__main__":
    main()
