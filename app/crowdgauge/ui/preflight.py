"""Whether Qt can start. When it cannot it aborts the process, so a child process tries first."""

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
