"""One of our own commands, run as a child that gives way to the monitoring."""

import json
import os
import sys

from PyQt6.QtCore import QObject, QProcess, QProcessEnvironment, pyqtSignal

_START = (
    "import os, runpy; hasattr(os, 'nice') and os.nice(19); runpy.run_module('crowdgauge', "
    "run_name='__main__')"
)


class Job(QObject):
    said = pyqtSignal(str)
    stepped = pyqtSignal(int, int, float)
    succeeded = pyqtSignal(str)
    failed = pyqtSignal(str)

    def __init__(self, parent: QObject, *arguments: object) -> None:
        super().__init__(parent)
        self._last_line, self._printed, self._cancelled = "", "", False
        self._process = QProcess(self)
        environment = QProcessEnvironment.systemEnvironment()
        # Threads that wait for each other on cores that the counting keeps taking are slower than fewer.
        environment.insert("OMP_NUM_THREADS", str(max((os.cpu_count() or 1) // 2, 1)))
        environment.insert("PYTHONIOENCODING", "utf-8")
        self._process.setProcessEnvironment(environment)
        self._process.readyReadStandardError.connect(self._hear)
        self._process.readyReadStandardOutput.connect(self._hear)
        self._process.finished.connect(self._end)
        self._process.start(sys.executable, ["-P", "-c", _START, *map(str, arguments)])

    def cancel(self) -> None:
        """Our commands write their files whole and last, so being killed harms nothing."""
        self._cancelled = True
        self._process.kill()

    def wait(self) -> None:
        self._process.waitForFinished(3000)

    def _hear(self) -> None:
        for line in self._lines(QProcess.ProcessChannel.StandardError):
            self._last_line = line
            self.said.emit(line)
        for line in self._lines(QProcess.ProcessChannel.StandardOutput):
            self._printed = line
            if line.startswith("["):  # A step, as a JSON list. The result comes last.
                self.stepped.emit(*json.loads(line))

    def _lines(self, channel: QProcess.ProcessChannel) -> list[str]:
        self._process.setReadChannel(channel)
        lines = (self._process.readLine().data() for _ in iter(self._process.canReadLine, False))
        return [text for line in lines if (text := line.decode(errors="replace").strip())]

    def _end(self, exit_code: int, status: QProcess.ExitStatus) -> None:
        self._hear()
        if status is QProcess.ExitStatus.CrashExit:
            self.failed.emit(
                "Cancelled. Nothing has changed."
                if self._cancelled
                else "It was stopped, perhaps for lack of memory."
            )
        elif exit_code:
            self.failed.emit(self._last_line)
        else:
            self.succeeded.emit(self._printed)
