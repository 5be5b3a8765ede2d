"""As users install it: into a new environment, away from the checkout. These download the dependencies."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import cv2
import pytest

from tests.rigs import program

CHECKOUT = Path(__file__).resolve().parents[1]


@pytest.mark.install
@pytest.mark.timeout(600)
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_a_plain_install_counts_and_runs_the_demo_without_torch(
    route, crowd_frames, counter, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    package = f"git+{CHECKOUT.as_uri()}"
    if route == "wheel":
        subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", CHECKOUT], check=True)
        (package,) = tmp_path.glob("*.whl")
    venv.create("env", with_pip=True)
    subprocess.run(["env/bin/pip", "install", "-q", "--no-compile", package], check=True)
    assert not list(tmp_path.glob("env/lib/*/site-packages/torch"))
    monkeypatch.setattr(program, "PROGRAM", tmp_path / "env" / "bin" / "crowdgauge")

    cv2.imwrite("crowd.png", crowd_frames[0])
    (row,) = program.table(program.run("count", "crowd.png").stdout)
    assert float(row["count"]) == pytest.approx(counter.density(crowd_frames[0]).count, rel=0.01)

    assert os.environ.get("DISPLAY"), "make test-install provides an X server."
    (tmp_path / "log").mkdir()
    with program.started("demo") as demo:
        program.press(demo, "Simulated venue", "key", "ctrl+l")
        program.press(demo, "Folder for", "type", f"{tmp_path / 'log'}\r")
        program.wait_for(lambda: any(row["status"] == "ok" for row in program.logged_rows(tmp_path / "log")))
        demo.terminate()
        assert demo.communicate(timeout=20) == ("", None)
