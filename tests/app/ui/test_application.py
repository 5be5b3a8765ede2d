"""The whole program on an X server, driven from outside."""

import os
import shutil
import subprocess
import sys

import psutil
import pytest

from tests.rigs.program import logged_rows, press, started, wait_for

pytestmark = pytest.mark.skipif(
    not (os.environ.get("DISPLAY") and shutil.which("xdotool")), reason="needs an X server and xdotool"
)


def quit_by_key(program, title):
    press(program, title, "key", "ctrl+q")
    assert program.communicate(timeout=20) == ("", None)
    assert program.returncode == 0


def test_watch_logs_quits_on_a_frozen_camera_and_reopens_its_venue(rtsp_camera, tmp_path):
    venue = tmp_path / "hall.toml"
    venue.write_text(f"version = 1\n[[camera]]\nname = 'north-gate'\nsource = '{rtsp_camera.url()}'")
    with started("watch", venue, "--log", tmp_path / "log") as program:
        wait_for(lambda: any(row["status"] == "ok" for row in logged_rows(tmp_path / "log")))
        helpers = psutil.Process(program.pid).children()
        rtsp_camera.freeze()
        quit_by_key(program, "north-gate")
    assert helpers
    assert not any(each.is_running() for each in helpers)
    with started() as program:
        quit_by_key(program, "north-gate")


DEMO_STOPPED_WHILE_IT_PAINTS = """
import signal
from crowdgauge.cli import main
from crowdgauge.ui.live.wall import Tile

paint = Tile.paintEvent

def interrupted(widget, event):
    if callable(signal.getsignal(signal.SIGTERM)):
        signal.raise_signal(signal.SIGTERM)
    paint(widget, event)

Tile.paintEvent = interrupted
main()
"""


def test_a_signal_that_arrives_in_the_middle_of_a_paint_closes_the_window_cleanly():
    command = [sys.executable, "-c", DEMO_STOPPED_WHILE_IT_PAINTS, "demo"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stderr) == (0, "")
