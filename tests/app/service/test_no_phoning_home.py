"""Each command, with its child processes, under strace. Some libraries keep quiet only while CI is set."""

import os
import re
import subprocess

import pytest

from tests.rigs.program import PROGRAM, press, started

QUIETENERS = re.compile("^CI$|TELEMETRY|^HF_HUB_OFFLINE$|^DO_NOT_TRACK$")


@pytest.fixture
def traced(tmp_path, monkeypatch):
    for name in filter(QUIETENERS.search, list(os.environ)):
        monkeypatch.delenv(name)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    calls = "connect,sendto,sendmsg,sendmmsg"
    return ["strace", "-D", "-f", "--seccomp-bpf", "-qq", "-e", calls, "-A", "-o", tmp_path / "calls"]


def destinations(traced):
    """Looking a name up shows too, as a call to the name server."""
    found = re.findall(r'sa_family=AF_INET6?, sin6?_port=htons\((\d+)\).*?"(.*?)"', traced[-1].read_text())
    return {(host, int(port)) for port, host in found}


def finish(traced, *arguments):
    result = subprocess.run([*traced, PROGRAM, *map(str, arguments)], capture_output=True, text=True)
    assert "Traceback" not in result.stderr
    return result


def test_watching_connects_only_to_the_camera(traced, rtsp_camera, tmp_path):
    log, url = tmp_path / "log", rtsp_camera.url()
    assert finish(traced, "record", url, "--log", log, "--duration", 2).returncode == 0
    assert "eady" in finish(traced, "check", url).stdout
    assert finish(traced, "report", log, "--out", tmp_path / "report.html").returncode == 0
    for command in (("watch", url), ("demo",), ("history", log), ()):
        with started(*command, under=traced) as window:
            press(window, "Crowdgauge", "sleep", "1")
    assert destinations(traced) == {("127.0.0.1", rtsp_camera.port)}


@pytest.mark.computing
@pytest.mark.timeout(480)
def test_the_other_commands_connect_to_nothing(traced, labels, crowd_video, tmp_path):
    for command in (
        ("count", labels),
        ("evaluate", labels),
        ("card",),
        ("collect", crowd_video, "--out", tmp_path / "frames"),
        ("bench", "--seconds", 0, "--scale", 0.25, "--model", "haf-lite"),
        ("train", labels, "--recipe", "smoke", "--steps", 1, "--run-dir", tmp_path / "run"),
        ("finetune", labels, "--steps", 2, "--out", tmp_path / "tuned.cgmodel"),
    ):
        assert (result := finish(traced, *command)).returncode == 0, result.stderr
    assert "GPU" in finish(traced, "build-engine").stderr
    assert "--download" in finish(traced, "train", labels, "--run-dir", tmp_path / "new").stderr
    assert destinations(traced) == set()
