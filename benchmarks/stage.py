"""Cameras and a window for the benchmarks that run whole venues."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import tomlkit
from PyQt6.QtWidgets import QApplication

from crowdgauge.cli.counting import open_models
from crowdgauge.service.running import running
from crowdgauge.station.station import Station
from crowdgauge.ui import theme
from crowdgauge.ui.application import FRAME_EVERY_S
from crowdgauge.ui.main_window import MainWindow
from crowdgauge.ui.preferences import Preferences
from crowdgauge.venue.demo import drill_venue
from crowdgauge_engine.backends import BackendName
from crowdgauge_engine.bundle import AUTO_MODEL
from crowdgauge_engine.frames import resize
from crowdgauge_training.simulation.venue import SimulatedVenue
from tests.rigs.rtsp import RtspCamera
from tests.rigs.video import encode_stream

FPS, FRAMES = 15, 60


@contextmanager
def served_venue(
    folder: Path, cameras: int, frame_wh: tuple[int, int] = (1280, 720), codec: str = "h264"
) -> Iterator[tuple[Path, list[RtspCamera]]]:
    """A venue file of calibrated cameras with two zones each, and their servers."""
    scene, stage = SimulatedVenue(), drill_venue().cameras[0]
    stream = encode_stream(
        folder, [resize(scene.frame(60 + k / FPS), frame_wh) for k in range(FRAMES)], codec=codec, fps=FPS
    )
    drawn = stage.changed(lines=[]).model_dump(by_alias=True, exclude_defaults=True)
    with ExitStack() as started:
        servers = [started.enter_context(RtspCamera(stream)) for _ in range(cameras)]
        tables = [drawn | {"name": f"Camera {k}", "source": each.url()} for k, each in enumerate(servers)]
        (folder / "venue.toml").write_text(tomlkit.dumps({"version": 1, "camera": tables}))
        yield folder / "venue.toml", servers


@contextmanager
def shown_window(log: Path) -> Iterator[MainWindow]:
    application = QApplication([])
    theme.apply(application)
    with (
        open_models(AUTO_MODEL, BackendName.AUTO, None) as (counter, careful),
        running(Station(counter, FRAME_EVERY_S, careful=careful), log) as (station, recorder),
        closing(MainWindow(station, recorder, Preferences())) as window,
    ):
        window.resize(1600, 1000)
        window.show()
        yield window
