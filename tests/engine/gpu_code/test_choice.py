"""Our own control flow, with a real worker process and a fake GPU. None of this verifies TensorRT."""

import os
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from crowdgauge.readings import Status
from crowdgauge.station.station import Station
from crowdgauge.venue.loading import venue_from
from crowdgauge_engine.backends import BackendName, candidates, supervisor, worker
from crowdgauge_engine.backends.candidates import Candidate
from crowdgauge_engine.backends.interface import Building
from crowdgauge_engine.backends.openvino_cpu import OpenVinoBackend
from crowdgauge_engine.backends.tensorrt_gpu.cache import cache_folder
from crowdgauge_engine.bundle import load_bundle
from crowdgauge_engine.counter import Counter, CountError
from crowdgauge_engine.errors import UserError
from tests.rigs.program import run, wait_for

FAKES = Path(__file__).parents[2] / "rigs" / "fake_gpu"
PLUGIN, PLAIN = "TensorRT FP16 with the fused plugin on Fake GPU", "TensorRT FP16 on Fake GPU"


@pytest.fixture
def switches(tmp_path, monkeypatch):
    """PyTorch is left out, as it would only take seconds to find no GPU."""
    monkeypatch.syspath_prepend(FAKES)
    monkeypatch.setenv("FAKE_GPU", str(tmp_path))
    monkeypatch.setattr(candidates, "has_nvidia_driver", lambda: True)
    monkeypatch.setattr(candidates, "find_spec", lambda name: name != "torch")
    return tmp_path


def opened(name=BackendName.AUTO, live=False):
    return closing(Counter.open(backend=name, building=Building(live)))


def test_the_cpu_counts_during_the_build_and_then_cameras_share_batches(switches, crowd_frames):
    (switches / "slow").touch()
    with opened(live=True) as counter:
        backend = counter.backend
        wait_for(lambda: "25%" in backend.note)
        assert counter.density(crowd_frames[0]).count > 10
        assert backend.description.startswith("OpenVINO")
        (switches / "slow").unlink()
        backend.wait()
        assert (backend.description, backend.note, backend.degraded) == (PLUGIN, "", False)
        assert (switches / "builds").read_text() == "(1, 2048, 2048, 3)\n(8, 416, 736, 3)\n"

        working = [counter.at_working_size(frame_bgr) for frame_bgr in crowd_frames[:3]]
        kinds = [*working, working[0][:64, :96]]
        expected = OpenVinoBackend(load_bundle(), exact=True).infer(kinds)
        order = np.random.default_rng(0).integers(0, 4, 30)
        for index, cells in zip(order, counter.infer([kinds[index] for index in order]), strict=True):
            np.testing.assert_allclose(cells, expected[index], atol=1e-5)


@pytest.mark.parametrize(
    ("switch", "why"),
    [
        ("old", "needs TensorRT 10.9"),
        ("plugin crashes", "crashed"),
        ("plugin miscounts", "where the CPU counts"),
    ],
)
def test_the_plain_engine_takes_over_from_a_plugin_that_fails_its_trial(switches, switch, why):
    (switches / switch).touch()
    with opened() as counter:
        assert counter.backend.description == PLAIN
        assert why in counter.backend.note


def test_a_crowd_in_the_wrong_place_fails_the_trial_and_a_named_back_end_does_not_fall_back(switches):
    (switches / "upside down").touch()
    with pytest.raises(UserError, match=r"tensorrt back end cannot run.*placed"):
        Counter.open(backend=BackendName.TENSORRT)


def test_a_gpu_that_dies_gives_unknown_readings_and_then_a_visible_fallback(switches, rtsp_camera, caplog):
    with opened(live=True) as counter, closing(Station(counter)) as station:

        def status():
            return station.snapshot().views[0].readings[0].status

        station.watch(venue_from([rtsp_camera.url()]))
        wait_for(lambda: counter.backend.description == PLUGIN and status() is Status.OK)
        (switches / "dies").touch()
        wait_for(lambda: status() is Status.ERROR, every_s=0.001)
        wait_for(lambda: status() is Status.OK)
        counter.backend.wait()
        assert counter.backend.description.startswith("OpenVINO")
        assert counter.backend.degraded
        assert "crashed" in counter.backend.note
        assert f"{Candidate.PLUGIN_ENGINE} is not used" in caplog.text


@pytest.mark.parametrize(("fault", "why"), [("hangs", "did not answer"), ("nan", "not numbers")])
def test_a_named_back_end_that_fails_gives_no_count_until_it_is_back(
    switches, crowd_frames, monkeypatch, fault, why
):
    (switches / "old").touch()
    with opened(BackendName.TENSORRT) as counter:
        before = counter.density(crowd_frames[0]).count
        (switches / fault).touch()
        with monkeypatch.context() as patch:
            patch.setattr(worker, "ANSWER_S", 1)
            for _ in range(2):
                with pytest.raises(CountError, match=why):
                    counter.density(crowd_frames[0])
        (switches / fault).unlink()
        monkeypatch.setattr(supervisor, "RETRY_S", 0)
        assert counter.density(crowd_frames[0]).count == before


def test_build_engine_builds_for_a_cameras_size_once_and_again_if_the_file_is_cut(switches, rtsp_camera):
    subprocess.run(["g++", "-shared", "-x", "c", os.devnull, "-o", switches / "libcuda.so.1"], check=True)
    environment = os.environ | {"LD_LIBRARY_PATH": str(switches), "PYTHONPATH": str(FAKES)}
    result = run("build-engine", rtsp_camera.url(), "--model", "haf-lite", env=environment)
    assert result.stdout == f"haf-lite is ready at 736×416: {PLUGIN}.\n"
    assert "Building a TensorRT engine for 736×416 frames" in result.stderr
    assert result.stderr.count(" ms a frame at 736×416") == 2
    next(cache_folder().iterdir()).write_bytes(b"cut")
    assert (
        run("build-engine", "--size", "640x360", "--model", "haf-lite", env=environment).stdout
        == result.stdout
    )
    assert len((switches / "builds").read_text().splitlines()) == 5


def test_a_driver_that_is_too_old_is_named(monkeypatch):
    monkeypatch.setattr(candidates, "has_nvidia_driver", lambda: True)
    monkeypatch.setattr(candidates, "driver_cuda", lambda: 12)
    monkeypatch.setattr(candidates.metadata, "requires", lambda _: ["nvidia-cudnn-cu13==9.13"])
    assert "driver is for CUDA 12" in candidates.Candidate.TORCH_GPU.obstacle()
    monkeypatch.setattr(candidates.metadata, "requires", lambda _: ["nvidia-cudnn-cu12==9.13"])
    assert candidates.Candidate.TORCH_GPU.obstacle() is None


def test_without_a_driver_auto_counts_on_the_cpu_and_says_why(monkeypatch):
    monkeypatch.setattr(candidates, "has_nvidia_driver", lambda: False)
    backend = Counter.open().backend
    assert (backend.note, backend.degraded) == ("No GPU is used: there is no NVIDIA driver.", False)
    with pytest.raises(UserError, match=r"tensorrt back end cannot run.*no NVIDIA driver"):
        Counter.open(backend=BackendName.TENSORRT)
