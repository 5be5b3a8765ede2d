"""Keeps the best back end that works at work: tries each in turn, replaces one that fails, and says so."""

import logging
import threading
import time
from collections.abc import Iterable, Sequence

import numpy as np

from crowdgauge_engine.backends.candidates import NO_DRIVER, Candidate
from crowdgauge_engine.backends.interface import Backend, BackendFailed, Building, Cells
from crowdgauge_engine.backends.openvino_cpu import OpenVinoBackend
from crowdgauge_engine.backends.profiles import GENERAL, Profile, Size
from crowdgauge_engine.backends.trial import require_agreement
from crowdgauge_engine.backends.worker import Worker
from crowdgauge_engine.bundle import Bundle
from crowdgauge_engine.frames import Frame, size_wh

_log = logging.getLogger(__name__)
RETRY_S = 10.0
_MAX_CAMERA_PROFILES = 8
"""Each holds GPU memory. Further sizes share the general engine."""


class Supervisor(Backend):
    """With a `fallback`, this is `auto`. Without, it counts with one of its candidates or not at all."""

    def __init__(
        self, bundle: Bundle, candidates: Sequence[Candidate], fallback: Backend | None, building: Building
    ) -> None:
        self._bundle, self._candidates, self._fallback, self._building = (
            bundle,
            candidates,
            fallback,
            building,
        )
        self._refusals = {each: reason for each in candidates if (reason := each.obstacle())}
        self._obstacles = dict(self._refusals)
        self._profiles = [GENERAL]
        self._worker: Worker | None = None
        self._successor: Worker | None = None
        self._progress, self._failed_s, self._closed = "", 0.0, False
        self._state = threading.Lock()
        """Held while the worker counts or is exchanged, but not while its successor builds."""
        self._searching = threading.Event()
        self._search: threading.Thread | None = None
        self._publish()
        self._start_search()
        if fallback is None or not building.live:
            self.wait()
        if self._worker is None and fallback is None:
            raise BackendFailed(self.note)

    def wait(self) -> None:
        """Until every engine that is wanted has been built and tried, or refused."""
        try:
            if self._search:
                self._search.join()
        except KeyboardInterrupt:
            self.close()
            raise

    def expect(self, sizes: Iterable[Size], cameras: bool) -> None:
        """Have engines built for these working sizes, in the background."""
        with self._state:
            for size in sizes:
                if cameras and len(self._profiles) <= _MAX_CAMERA_PROFILES:
                    wanted = Profile.for_cameras(size)
                elif any(profile.covers(size) for profile in self._profiles):
                    continue
                else:
                    wanted = Profile.for_cameras(size) if cameras else Profile.covering(size)
                if wanted not in self._profiles:
                    self._profiles.append(wanted)
            if (
                self._fallback is None
                and self._worker is None
                and time.monotonic() > self._failed_s + RETRY_S
            ):
                self._refusals = self._refusals if self._searching.is_set() else dict(self._obstacles)
            self._start_search()

    def infer(self, frames_bgr: Sequence[Frame]) -> list[Cells]:
        sizes = {size_wh(frame_bgr) for frame_bgr in frames_bgr}
        self.expect(sizes, self._building.live)
        if not self._building.live:
            self.wait()
        with self._state:
            if self._worker and all(map(self._worker.covers, sizes)):
                return self._infer_with(self._worker, frames_bgr)
        if self._fallback is None:
            raise BackendFailed(self.note)
        return self._fallback.infer(frames_bgr)

    def close(self) -> None:
        self._closed = True
        for worker in (self._worker, self._successor):
            if worker:
                worker.close()

    def _infer_with(self, worker: Worker, frames_bgr: Sequence[Frame]) -> list[Cells]:
        try:
            maps = worker.infer(frames_bgr)
            if not all(np.isfinite(cells).all() for cells in maps):
                raise BackendFailed("it gave values that are not numbers")
        except BackendFailed as error:
            worker.close()
            self._worker = None
            self._refuse(worker.candidate, f"it failed while counting: {error}")
            self._start_search()
            raise BackendFailed(f"{worker.candidate} failed: {error}.") from None
        return maps

    def _next_candidate(self) -> Candidate | None:
        """The one to start, unless what runs is the best that is left and has all its engines."""
        best = next((each for each in self._candidates if each not in self._refusals), None)
        if best is None or self._closed:
            return None
        worker = self._worker
        if (
            worker
            and worker.candidate is best
            and (not best.builds_engines or list(worker.profiles) == self._profiles)
        ):
            return None
        return best

    def _start_search(self) -> None:
        if not self._searching.is_set() and self._next_candidate():
            self._searching.set()
            self._search = threading.Thread(target=self._search_for_best, name="back ends", daemon=True)
            self._search.start()

    def _search_for_best(self) -> None:
        while True:
            with self._state:
                candidate = self._next_candidate()
                if candidate is None:
                    self._searching.clear()
                    self._report_progress("")
                    return
                # The general engine comes first and alone, so that the GPU starts counting sooner.
                first = self._worker is None or not candidate.builds_engines
                profiles = self._profiles[:1] if first else list(self._profiles)
            self._try(candidate, profiles)

    def _try(self, candidate: Candidate, profiles: list[Profile]) -> None:
        self._report_progress(f"Trying {candidate}.")
        worker = None
        try:
            self._successor = worker = Worker(candidate, profiles)
            worker.load(
                self._bundle,
                lambda profile, share: self._report_progress(
                    f"Building a TensorRT engine for {profile}: {share:.0%}."
                ),
            )
            if worker.on_gpu:
                require_agreement(worker, OpenVinoBackend(self._bundle, exact=True))
        except Exception as error:  # Whatever went wrong, the search must go on to the next.
            with self._state:
                self._refuse(candidate, str(error))
        else:
            with self._state:
                if not self._closed:
                    if self._building.live and (
                        self._worker is None or self._worker.candidate is not candidate
                    ):
                        _log.info("Counting with %s.", worker.description)
                    worker, self._worker = self._worker, worker
        finally:
            if worker:
                worker.close()
            self._publish()

    def _refuse(self, candidate: Candidate, reason: str) -> None:
        if not self._closed:
            self._refusals, self._failed_s = self._refusals | {candidate: reason}, time.monotonic()
            self._publish()
            if self._fallback and self._building.live:
                _log.warning("%s is not used: %s.", candidate, reason)

    def _report_progress(self, text: str) -> None:
        if text != self._progress:
            self._progress = text
            self._publish()
            self._building.on_progress(text)

    def _publish(self) -> None:
        worker, refusals = self._worker, self._refusals
        running = worker or self._fallback
        self.description = running.description if running else "No back end"
        self.on_gpu = bool(running and running.on_gpu)
        self.frames_at_once = running.frames_at_once if running else 1
        better = self._candidates[: self._candidates.index(worker.candidate)] if worker else self._candidates
        failed = [each for each in self._candidates if each in refusals and each not in self._obstacles]
        self.degraded = bool(failed) and (worker is None or worker.candidate in failed)
        if set(refusals.values()) == {NO_DRIVER}:
            reasons = [f"No GPU is used: {NO_DRIVER}."]
        else:
            reasons = [
                f"{each}: {refusals[each]}."
                for each in self._candidates
                if each in refusals and (each in better or each in failed)
            ]
        self.note = " ".join([self._progress, *reasons]).strip()
