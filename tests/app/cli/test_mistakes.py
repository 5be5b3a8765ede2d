import os

import pytest

from tests.rigs.program import run
from tests.rigs.rtsp import PASSWORD, PASSWORD_CORE

ADDRESS = f"rtsp://j.doe:{PASSWORD}@127.0.0.1:9/stream"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["count"], "Missing argument"),
        (["count", ".", "--scale", "nan"], "scale"),
        (["count", ".", "--model", "nothing"], "nothing"),
        (["record", "missing.mp4"], "missing.mp4"),
        (["record", "missing.toml"], "missing.toml"),
        (["record", "0", "--duration", "-1"], "--duration"),
        (["train", ".", "--recipe", "quick"], "quick"),
        (["evaluate", "."], "no labels"),
        ([ADDRESS], "address"),
        (["demo", ADDRESS], "address"),
        (["count", ADDRESS], "address"),
        (["evaluate", ADDRESS], "address"),
        (["record", "0", f"--duration={ADDRESS}"], "--duration"),
        (["record", ADDRESS.replace("rtsp", "rstp")], "address"),
        (["record", ADDRESS.removeprefix("rtsp://")], "address"),
        (["record", ADDRESS.replace(":9/", ":port/")], "address"),
    ],
)
def test_a_mistake_gets_one_line_and_never_the_password(arguments, cause, tmp_path):
    result = run(*arguments, cwd=tmp_path)
    assert result.returncode != 0
    (line,) = result.stderr.splitlines()
    assert cause in line
    assert PASSWORD_CORE not in line


@pytest.mark.parametrize(
    ("setting", "advice"),
    [
        ({}, "no display"),
        ({"DISPLAY": ":4711"}, "display cannot be opened"),
        ({"QT_QPA_PLATFORM": "missing"}, "apt install libegl1"),
    ],
)
def test_a_window_that_cannot_open_says_what_to_do(setting, advice):
    display = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    result = run(
        "demo", env={key: value for key, value in os.environ.items() if key not in display} | setting
    )
    assert result.returncode == 1
    assert advice in result.stderr
    assert "crowdgauge record" in result.stderr
