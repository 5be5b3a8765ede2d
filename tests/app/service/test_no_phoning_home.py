"""Whole runs of `bench`, `train` and `finetune` are slow, so their own tests trace them."""

import pytest

from tests.rigs.program import press, started


def test_watching_connects_only_to_the_camera(strace, rtsp_camera, tmp_path):
    log, url = tmp_path / "log", rtsp_camera.url()
    assert strace.run("record", url, "--log", log, "--duration", 2).returncode == 0
    assert "eady" in strace.run("check", url).stdout
    assert strace.run("report", log, "--out", tmp_path / "report.html").returncode == 0
    for command in (("watch", url), ("demo",), ("history", log), ()):
        with started(*command, under=strace.command) as window:
            press(window, "Crowdgauge", "sleep", "1")
    assert strace.destinations() == {("127.0.0.1", rtsp_camera.port)}


@pytest.mark.computing
def test_the_other_commands_connect_to_nothing(strace, labels, crowd_video, tmp_path):
    for command in (
        ("count", labels),
        ("evaluate", labels),
        ("card",),
        ("collect", crowd_video, "--out", tmp_path / "frames"),
    ):
        assert (result := strace.run(*command)).returncode == 0, result.stderr
    assert "GPU" in strace.run("build-engine").stderr
    assert "--download" in strace.run("train", labels, "--run-dir", tmp_path / "new").stderr
    assert strace.destinations() == set()
