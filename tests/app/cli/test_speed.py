import json

import pytest

from crowdgauge.bench import survey
from crowdgauge.cli.speed import bench
from crowdgauge_engine.backends import candidates
from tests.rigs.program import run


def test_bench_times_every_back_end_beside_both_baselines_and_ends_with_the_cameras(
    monkeypatch, capsys, strace
):
    """At a quarter of the size: this tests the report, and says nothing of the speed."""
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    found = json.loads(
        strace.run("bench", "--json", "--seconds", 0, "--scale", 0.25, "--model", "haf-lite").stdout
    )
    assert strace.destinations() == set()
    assert {
        (each["model"], each["backend"], each["baseline"], each["size"]) for each in found["results"]
    } == {
        (*case, size)
        for size in ("720p", "1080p")
        for case in [
            ("haf-lite", "OpenVINO CPU INT8", False),
            ("haf-lite", "PyTorch CPU FP32", False),
            ("haf-lite", "ONNX Runtime CPU FP32", True),
            ("VGG-19", "eager PyTorch CPU FP32", True),
        ]
    }
    for result in found["results"]:
        ms = result["timing"]["ms"]
        assert list(ms) == ["health", "resize", "network", "zones", "end_to_end"]
        assert 0 < ms["network"]["median"] <= ms["end_to_end"]["median"] <= ms["end_to_end"]["p99"]
    assert "TensorRT with the fused plugin" in found["unavailable"]

    monkeypatch.setattr(candidates, "find_spec", lambda _: None)
    bench(scale=0.25, seconds=0)
    printed = capsys.readouterr().out
    assert "Not measured: PyTorch. torch is not installed" in printed
    assert "times as fast as VGG-19" in printed
    assert "can carry" in printed.splitlines()[-1]


def test_decoding_and_counting_both_limit_the_cameras():
    assert survey.cameras_carried(frames_per_s=20, decode_s=0, cores=2) == 7
    assert survey.cameras_carried(frames_per_s=1e9, decode_s=0.004, cores=4) == 49


@pytest.mark.parametrize(("size", "cause"), [("big", "such as 1920x1080"), ("90000x90000", "limit")])
def test_build_engine_names_a_mistaken_size(size, cause):
    result = run("build-engine", "--size", size)
    assert result.returncode == 1
    assert cause in result.stderr
