"""An analysis in a process of its own, so that live cameras keep priority."""

import re
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from PyQt6.QtCore import QObject, QProcess, pyqtSignal

from crowdgauge.analysis.pieces import Piece
from crowdgauge.clock import local_time
from crowdgauge.venue.model import Venue
from crowdgauge.venue.saving import VenueFile


class AnalysisJob(QObject):
    progressed = pyqtSignal(int, str)
    ended = pyqtSignal(str)
    """With what went wrong, if anything did."""

    def __init__(self, parent: QObject, pieces: Sequence[Piece], venue: Venue, log: Path) -> None:
        super().__init__(parent)
        self._scratch, self._process, self._cancelled = tempfile.TemporaryDirectory(), QProcess(self), False
        VenueFile(path := Path(self._scratch.name, "venue.toml"), new=True).save(venue)
        self._process.readyReadStandardOutput.connect(self._read)
        self._process.finished.connect(self._finish)
        options = [
            f"--log={log}",
            f"--venue={path}",
            f"--start={local_time(pieces[0].start_s).isoformat()}",
            "--print-progress",
        ]
        self._process.start(
            sys.executable,
            ["-P", "-m", "crowdgauge", "analyse", *options, *(str(each.path) for each in pieces)],
        )
        self._lines = len(pieces)

    def cancel(self, *, wait: bool = False) -> None:
        self._cancelled = True
        self._process.terminate()
        if not self._process.waitForFinished(3000 if wait else 0) and wait:
            self._process.kill()
            self._process.waitForFinished()

    def _read(self) -> None:
        for text, percent in re.findall(
            r"(.*: (\d+)%.*)", self._process.readAllStandardOutput().data().decode()
        )[-1:]:
            self.progressed.emit(int(percent), text)

    def _finish(self, exit_code: int, status: QProcess.ExitStatus) -> None:
        self._scratch.cleanup()
        said = self._process.readAllStandardError().data().decode(errors="replace").splitlines()
        failed = exit_code or status is not QProcess.ExitStatus.NormalExit
        problem = " ".join(said[self._lines :][-3:] or said[-1:]) or "The analysis stopped." if failed else ""
        self.ended.emit("Cancelled. What was analysed so far is kept." if self._cancelled else problem)
