"""A back end in a process of its own, seen from its parent."""

import logging
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Any, cast

from crowdgauge_engine.backends.candidates import Candidate
from crowdgauge_engine.backends.interface import Backend, BackendFailed, Cells
from crowdgauge_engine.backends.profiles import MAX_BATCH, Profile, Size
from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.frames import Frame

BUILD_SILENCE_S = 900.0
"""One step of a build can take minutes on a small GPU."""
ANSWER_S = 20.0
_LINES_KEPT = 30
_log = logging.getLogger(__name__)


class Worker(Backend):
    def __init__(self, candidate: Candidate, profiles: Sequence[Profile]) -> None:
        self.candidate, self.profiles = candidate, tuple(profiles)
        self.on_gpu = True
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "crowdgauge_engine.backends.worker_process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,  # Ctrl+C is for the parent, which then stops its children.
        )
        self._requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._answers: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        # A process that hangs blocks its pipes, so a thread that nobody waits for uses them.
        self._exchange = threading.Thread(target=self._carry, name="worker", daemon=True)
        self._printed: deque[str] = deque(maxlen=_LINES_KEPT)
        self._listener = threading.Thread(
            target=self._listen, args=(os.dup(cast(IO[bytes], self._process.stderr).fileno()),), daemon=True
        )
        self._listener.start()
        self._exchange.start()

    def load(self, bundle: Bundle, on_progress: Callable[[Profile, float], None]) -> None:
        """Takes minutes if it has engines to build."""
        self._requests.put((self.candidate, bundle, self.profiles))
        while (answer := self._await(BUILD_SILENCE_S))[0] == "progress":
            on_progress(*answer[1])
        self.description, self.on_gpu = answer[1]
        self.frames_at_once = 2 * MAX_BATCH if self.on_gpu else 1

    def covers(self, size_wh: Size) -> bool:
        return not self.candidate.builds_engines or any(each.covers(size_wh) for each in self.profiles)

    def infer(self, frames_bgr: Sequence[Frame], *, first: bool = False) -> list[Cells]:
        """A first call also loads the libraries' kernels."""
        self._requests.put(list(frames_bgr))
        maps: list[Cells] = self._await(ANSWER_S if self.on_gpu and not first else BUILD_SILENCE_S)[1]
        return maps

    def close(self) -> None:
        self._process.kill()
        self._requests.put(None)
        self._exchange.join(0.5)

    def _await(self, timeout_s: float) -> tuple[str, Any]:
        try:
            kind, content = self._answers.get(timeout=timeout_s)
        except queue.Empty:
            raise BackendFailed(f"it did not answer for {timeout_s:g} s") from None
        if kind == "failed":
            self._listener.join(0.5)
            if self._printed:
                _log.warning("%s printed: %s", self.candidate, "\n".join(self._printed.copy()))
            raise BackendFailed(
                f"{content}, after printing “{self._printed[-1]}”" if self._printed else content
            )
        return kind, content

    def _listen(self, stderr: int) -> None:
        """TensorRT prints a plugin's errors there, and nowhere else."""
        with open(stderr, errors="replace") as lines:
            for line in filter(None, map(str.strip, lines)):
                self._printed.append(line[:300])

    def _carry(self) -> None:
        process = self._process
        assert process.stdin is not None
        assert process.stdout is not None
        # Leaving the block closes the pipes and reaps the process.
        with suppress(OSError, EOFError, pickle.UnpicklingError), process:
            while (request := self._requests.get()) is not None:
                pickle.dump(request, process.stdin, protocol=5)
                process.stdin.flush()
                while (answer := pickle.load(process.stdout))[0] == "progress":
                    self._answers.put(answer)
                self._answers.put(answer)
        self._answers.put(("failed", f"its process crashed with exit code {process.wait()}"))
