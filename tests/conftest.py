import os
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from PIL import Image

import crowdgauge  # noqa: F401  # It must set up OpenCV and OpenVINO before they load.
from crowdgauge_engine.backends import BackendName
from crowdgauge_engine.bundle import CAREFUL_MODEL
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.frames import read_image
from crowdgauge_training.labels import require_sets
from crowdgauge_training.simulation.venue import SimulatedVenue
from tests.rigs.mosquitto import Mosquitto
from tests.rigs.rtsp import RtspCamera
from tests.rigs.strace import Strace
from tests.rigs.video import encode_stream, write_video

_COMPUTING = {
    "test_count",
    "test_history",
    "test_measuring",
    "test_mirror",
    "test_mistakes",
    "test_remote",
    "test_moved_camera",
    "test_alarms",
    "test_unknowns",
    "test_log_folder",
    "test_pipeline",
    "test_second_opinion",
    "test_recorder",
    "test_released",
    "test_sight",
    "test_limits",
    "test_speed",
}

if not os.environ.get("DISPLAY"):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_ignore_collect(collection_path, config):
    """A machine that runs only the GPU tests cannot import what the others need."""
    gpu_tests = Path(__file__).with_name("gpu")
    needed = collection_path.is_relative_to(gpu_tests) or gpu_tests.is_relative_to(collection_path)
    return (config.option.markexpr == "gpu" and not needed) or None


def pytest_itemcollected(item):
    if item.get_closest_marker("computing"):
        return
    if item.path.is_relative_to(Path(__file__).with_name("app")) and item.path.stem not in _COMPUTING:
        item.add_marker("live")
    if "rtsp_camera" in item.fixturenames:
        item.add_marker("live")


@pytest.fixture(scope="session", autouse=True)
def compiled_networks(tmp_path_factory):
    """Shared, as on a computer that has counted before."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(home := tmp_path_factory.mktemp("cache")))
        (folder := home / "crowdgauge" / "networks").mkdir(parents=True)
        yield folder


@pytest.fixture(autouse=True)
def data_home(tmp_path, tmp_path_factory, monkeypatch, compiled_networks):
    """No test touches the real user's folders."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config-home"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data-home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache := tmp_path_factory.mktemp("cache-home")))
    (cache / "crowdgauge").mkdir()
    (cache / "crowdgauge" / "networks").symlink_to(compiled_networks)
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    return tmp_path / "data-home"


@pytest.fixture
def london():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "Europe/London")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture(scope="session")
def public_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def counter():
    return Counter.open(backend=BackendName.OPENVINO)


@pytest.fixture(scope="session")
def careful():
    return Counter.open(CAREFUL_MODEL, BackendName.OPENVINO)


@pytest.fixture(scope="session")
def crowd_frames():
    """Two seconds of a simulated crowd, 640×360."""
    venue = SimulatedVenue()
    return [venue.frame(20 + index / 10)[::2, ::2].copy() for index in range(20)]


@pytest.fixture(scope="session")
def crowd_video(crowd_frames, tmp_path_factory):
    """Four seconds long."""
    return write_video(tmp_path_factory.mktemp("video") / "crowd.mp4", crowd_frames * 2)


@pytest.fixture(scope="session")
def crowd_stream(crowd_frames, tmp_path_factory):
    return encode_stream(tmp_path_factory.mktemp("stream"), crowd_frames)


@pytest.fixture
def rtsp_camera(crowd_stream):
    with RtspCamera(crowd_stream) as camera:
        yield camera


@pytest.fixture
def strace(tmp_path_factory):
    return Strace(tmp_path_factory.mktemp("strace"))


@pytest.fixture
def broker():
    with Mosquitto() as started:
        yield started


@pytest.fixture(scope="session")
def mall(public_data):
    (found,) = require_sets(public_data / "mall" / "test")
    return found.images


@pytest.fixture(scope="session")
def mall_stream(mall, tmp_path_factory):
    """Lightly compressed: a live test sees only a tenth of the frames, and which ones is chance."""
    return encode_stream(tmp_path_factory.mktemp("mall"), [read_image(image.path) for image in mall], crf=12)


@pytest.fixture(scope="session")
def labels(tmp_path_factory):
    folder, venue, rows = tmp_path_factory.mktemp("labels"), SimulatedVenue(5), ["image,x,y"]
    for time_s in range(10, 90, 10):
        Image.fromarray(venue.frame(time_s)[::4, ::4, ::-1]).save(folder / f"{time_s}.jpg", quality=95)
        rows += [f"{time_s}.jpg,{x / 4},{y / 4}" for x, y in venue.heads_xy(time_s)]
    (folder / "points.csv").write_text("\n".join(rows))
    return folder
