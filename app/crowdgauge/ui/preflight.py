"""Whether Qt can start, and play a sound. When it cannot it may abort, so a child process tries."""

import os
import subprocess
import sys
from importlib import resources

from crowdgauge_engine.errors import UserError

_TRIAL = (
    "import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0)); "
    "from PyQt6.QtWidgets import QApplication; QApplication([])"
)
_HEADLESS = "or count without a window with crowdgauge record."


def require_qt() -> None:
    if sys.platform != "linux":
        return
    if not any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")):
        raise UserError(f"There is no display for the window: start it from a desktop, {_HEADLESS}")
    trial = subprocess.run([sys.executable, "-P", "-c", _TRIAL], capture_output=True)
    if b"could not connect to display" in trial.stderr:
        raise UserError(f"The display cannot be opened: start the window from a desktop, {_HEADLESS}")
    if trial.returncode:
        packages = (resources.files("crowdgauge_assets") / "qt-packages.txt").read_text().split()
        raise UserError(f"Qt cannot start: run “sudo apt install {' '.join(packages)}”, {_HEADLESS}")


def _run_player(*arguments: str) -> str | None:
    try:
        command = [sys.executable, "-P", "-m", "crowdgauge.ui.alarms.player", *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=10, check=True).stdout.strip()
    except subprocess.SubprocessError:
        return None


def sound_output() -> str | None:
    """The name of the output on which alarms would play."""
    return _run_player("--name")


def play_alarm() -> bool:
    """Waits until it has played, and says whether it did."""
    return _run_player() is not None
