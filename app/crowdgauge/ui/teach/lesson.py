"""The steps of teaching one camera, apart from how they are shown."""

import re
import threading
import time
from collections.abc import Callable
from pathlib import Path

import platformdirs
from PyQt6.QtCore import QObject, pyqtSignal

from crowdgauge.clock import local_time
from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.monitoring.open_venue import OpenVenue
from crowdgauge.records.names import as_folder_name
from crowdgauge.ui.teach.job import Job
from crowdgauge.venue.accuracy import Accuracy
from crowdgauge.venue.camera import CameraSettings
from crowdgauge_engine.bundle import SUFFIX, load_bundle
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import Frame, size_wh
from crowdgauge_training.command import require_training_packages
from crowdgauge_training.evaluation import Evaluation, Verdict
from crowdgauge_training.labels.image import Points
from crowdgauge_training.labels.proposals import propose_heads

_STEP = re.compile(r"Step (\d+)/(\d+): loss (\S+)")
_FEWEST_TO_MEASURE = 3


class Lesson(QObject):
    said = pyqtSignal(str)
    stepped = pyqtSignal(int, int, float)
    failed = pyqtSignal(str)
    collected = pyqtSignal()
    measured = pyqtSignal(object)
    judged = pyqtSignal(object)

    def __init__(self, parent: QObject, camera: str, monitor: Monitor, venue: OpenVenue) -> None:
        super().__init__(parent)
        self.camera_name, self._monitor, self._venue = camera, monitor, venue
        self._home = (
            platformdirs.user_data_path("crowdgauge", appauthor=False) / "cameras" / as_folder_name(camera)
        )
        self.folder = self._home / "frames"
        self.job: Job | None = None
        self.verdict: Verdict | None = None
        self._proposer: tuple[str, Counter] | None = None
        self._proposing = threading.Lock()

    @property
    def camera(self) -> CameraSettings:
        if camera := self._venue.venue.camera(self.camera_name):
            return camera
        raise UserError(f"{self.camera_name} is no longer in the venue.")

    def propose(self, frame_bgr: Frame) -> Points:
        """With a counter of its own: the monitor's belongs to one thread."""
        model, scale = self._present()
        with self._proposing:
            if self._proposer is None or self._proposer[0] != model:
                self._proposer = (model, Counter.on_cpu(load_bundle(model)))
            return propose_heads(self._proposer[1].density(frame_bgr, scale), size_wh(frame_bgr))

    def collect_from(self, recording: Path) -> None:
        self._run(
            lambda _: self.collected.emit(),
            "collect",
            recording.resolve(),
            "--out",
            self.folder,
            "--backend",
            "openvino",
        )

    def measure(self) -> None:
        def keep(printed: str) -> None:
            result = Evaluation.model_validate_json(printed).unlearned()
            if result.images < _FEWEST_TO_MEASURE:
                raise UserError(
                    f"Confirm at least {_FEWEST_TO_MEASURE} frames that this model has not learned from."
                )
            self._change(self.camera.changed(accuracy=_accuracy(result)))
            self.measured.emit(result)

        model, scale = self._present()
        self._run(
            keep,
            "evaluate",
            self.folder,
            "--json",
            "--backend",
            "openvino",
            "--model",
            model,
            *(("--scale", scale) if scale else ()),
        )

    def finetune(self) -> None:
        """From the default model, so that forgetting does not add up; judged against the camera's own."""

        def keep(printed: str) -> None:
            self.verdict = Verdict.model_validate_json(printed)
            self.judged.emit(self.verdict)

        require_training_packages()
        (model, scale), self.verdict = self._present(), None
        out = self._home / "models" / f"{self._home.name} {local_time(time.time()):%Y-%m-%d %H.%M.%S}{SUFFIX}"
        rival = ("--against", model, *(("--against-scale", scale) if scale else ()))
        self._run(
            keep,
            "finetune",
            self.folder,
            "--json",
            "--out",
            out,
            "--model",
            self._monitor.counter.model,
            *rival,
        )

    def assign_new(self) -> None:
        if self.verdict:
            self._change(self.camera.with_model(self.verdict.path, _accuracy(self.verdict.after)))
            self.verdict = None

    def assign(self, model: Path) -> None:
        load_bundle(model)
        self._change(self.camera.with_model(str(model), None))

    def go_back(self) -> None:
        self._change(self.camera.gone_back())

    def _present(self) -> tuple[str, float | None]:
        camera, default = self.camera, self._monitor.counter
        found = (view.found_scale for view in self._monitor.views() if view.settings.name == camera.name)
        scale = camera.scale or next(found, None)
        return (camera.model, scale) if camera.model else (default.model, scale or default.scale)

    def _change(self, camera: CameraSettings) -> None:
        """A measured error holds for one view, so that view is noted if it is not yet."""
        if camera.accuracy and not camera.landmarks and (seen := self._monitor.landmarks(camera.name)):
            camera = camera.changed(landmarks=str(seen))
        self._venue.change_camera(camera, camera.name)

    def _run(self, then: Callable[[str], None], *arguments: object) -> None:
        def end(act: Callable[[str], None], text: str) -> None:
            job.deleteLater()
            self.job = None
            try:
                act(text)
            except UserError as error:
                self.failed.emit(str(error))

        self.job = job = Job(self, *arguments)
        job.said.connect(self._hear)
        job.succeeded.connect(lambda printed: end(then, printed))
        job.failed.connect(lambda reason: end(self.failed.emit, reason))

    def _hear(self, line: str) -> None:
        if step := _STEP.fullmatch(line):
            self.stepped.emit(int(step[1]), int(step[2]), float(step[3]))
        else:
            self.said.emit(line)


def _accuracy(result: Evaluation) -> Accuracy:
    return Accuracy(
        mae=round(result.mae, 2),
        bias=round(result.bias, 2),
        mean_people=round(result.mean_labelled, 1),
        frames=result.images,
        fingerprint=result.fingerprint,
    )
