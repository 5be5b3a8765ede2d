"""The steps of teaching one camera, apart from how they are shown."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

import platformdirs
from PyQt6.QtCore import QObject, pyqtSignal

from crowdgauge.capture.source import Kind
from crowdgauge.clock import local_time
from crowdgauge.records.names import as_folder_name
from crowdgauge.service.open_venue import OpenVenue
from crowdgauge.sight.landmarks import Landmarks
from crowdgauge.station.station import Station
from crowdgauge.ui.background import in_background
from crowdgauge.ui.teach.job import Job
from crowdgauge.venue.accuracy import Accuracy
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.loading import camera_for
from crowdgauge_engine.bundle import AUTO_MODEL, CAREFUL_MODEL, DEFAULT_MODEL, SUFFIX, load_bundle
from crowdgauge_engine.counter import Counter, DensityMap
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import Frame, read_image, size_wh
from crowdgauge_training.command import require_training_packages
from crowdgauge_training.evaluation import Evaluation, Verdict
from crowdgauge_training.labels.image import Points
from crowdgauge_training.labels.proposals import propose_heads

_FEWEST_TO_MEASURE = 3


class Lesson(QObject):
    said = pyqtSignal(str)
    stepped = pyqtSignal(int, int, float)
    failed = pyqtSignal(str)
    unverified = pyqtSignal(str)
    collected = pyqtSignal()
    measured = pyqtSignal(object)
    judged = pyqtSignal(object)

    def __init__(self, parent: QObject, camera: CameraSettings, station: Station, venue: OpenVenue) -> None:
        super().__init__(parent)
        self._name, self._identity, self._station, self._venue = (
            camera.name,
            camera.source.identity,
            station,
            venue,
        )
        # By its address: a name can change, and another venue can use the same.
        key = camera.name if camera.source.kind is Kind.SIMULATED else camera_for(camera.source).name
        self._home = (
            platformdirs.user_data_path("crowdgauge", appauthor=False) / "cameras" / as_folder_name(key)
        )
        self.folder = self._home / "frames"
        self.job: Job | None = None
        self.verdict: Verdict | None = None
        self._proposer: Counter | None = None
        self._proposing = threading.Lock()

    @property
    def camera_name(self) -> str:
        """It follows a renaming. Empty once the camera has gone, or has another address."""
        names = [each.name for each in self._venue.venue.cameras if each.source.identity == self._identity]
        return self._name if self._name in names else next(iter(names), "")

    @property
    def camera(self) -> CameraSettings:
        if camera := self._venue.venue.camera(self.camera_name):
            return camera
        raise UserError(f"{self._name} is no longer in the venue.")

    def propose(self, frame_bgr: Frame) -> Points:
        camera = self._venue.venue.camera(self.camera_name)
        return propose_heads(
            self._density(camera.masked(frame_bgr) if camera else frame_bgr), size_wh(frame_bgr)
        )

    def _density(self, frame_bgr: Frame) -> DensityMap:
        """With a counter of its own: the station's belongs to one thread."""
        with self._proposing:
            self._proposer = self._proposer or Counter.on_cpu(load_bundle(CAREFUL_MODEL))
            return self._proposer.density(frame_bgr, self._present()[1])

    def collect_from(self, recording: Path) -> None:
        options = "--out", self.folder, "--backend", "openvino"
        self._run(lambda _: self.collected.emit(), "collect", recording.resolve(), *options)

    def measure(self) -> None:
        def keep(printed: str) -> None:
            result = Evaluation.model_validate_json(printed).unlearned()
            if result.images < _FEWEST_TO_MEASURE:
                raise UserError(
                    f"Confirm at least {_FEWEST_TO_MEASURE} frames that this model has not learned from."
                )
            self.measured.emit(result)
            self._verify(result)

        model, scale = self._present()
        options = "--json", "--backend", "openvino", "--model", model, *(("--scale", scale) if scale else ())
        self._run(keep, "evaluate", self.folder, *options)

    def finetune(self) -> None:
        """From the default model, so that forgetting does not add up; judged against the camera's own."""

        def keep(printed: str) -> None:
            self.verdict = Verdict.model_validate_json(printed)
            self.judged.emit(self.verdict)

        require_training_packages()
        (model, scale), self.verdict = self._present(), None
        name = f"{as_folder_name(self.camera_name)} {local_time(time.time()):%Y-%m-%d %H.%M.%S}{SUFFIX}"
        rival = ("--against", model, *(("--against-scale", scale) if scale else ()))
        options = (
            "--json",
            "--print-steps",
            "--teacher",
            CAREFUL_MODEL,
            "--model",
            self._station.counter.model,
            *rival,
        )
        self._run(keep, "finetune", self.folder, "--out", self._home / "models" / name, *options)

    def assign_new(self) -> None:
        if self.verdict:
            verdict, self.verdict = self.verdict, None
            self._change(self.camera.with_model(verdict.path, None))
            self._verify(verdict.after)

    def assign(self, model: Path) -> None:
        load_bundle(model)
        self._change(self.camera.with_model(str(model), None))

    def go_back(self) -> None:
        self._change(self.camera.gone_back())

    def _present(self) -> tuple[str, float | None]:
        camera, default = self.camera, self._station.counter
        view = self._station.snapshot().view(camera.name)
        scale = camera.scale or (view.found_scale if view else None)
        model, scale = (camera.model, scale) if camera.model else (default.model, scale or default.scale)
        return DEFAULT_MODEL if model == AUTO_MODEL else model, scale

    def _verify(self, result: Evaluation) -> None:
        """Makes this the camera's measured error, if it is of the camera's present view."""

        def check_view() -> Landmarks | None:
            seen = self._station.landmarks(self.camera_name)
            if not (seen and seen.enough):
                return None
            emptiest = (
                read_image(Path(each.image))
                for each in sorted(result.frames, key=lambda each: each.labelled)[:3]
            )
            verdicts = [seen.moved(frame_bgr, self._density(frame_bgr).cells) for frame_bgr in emptiest]
            if verdicts.count(True) > 1 and False not in verdicts:
                raise UserError("These frames show another view than it has now.")
            return seen

        def keep(seen: Landmarks | None) -> None:
            try:
                camera = self.camera
                moved = (view := self._station.snapshot().view(camera.name)) and view.moved
                if moved and (camera.zones or camera.masks):
                    raise UserError("It has moved, so mend its zones first.")
                landmarks = str(seen) if seen and (moved or not camera.landmarks) else camera.landmarks
                self._change(camera.changed(accuracy=_accuracy(result), landmarks=landmarks))
            except UserError as error:
                refuse(str(error))

        def refuse(reason: str) -> None:
            self.unverified.emit(f"The camera stays unverified. {reason}")

        if why := result.why_inconclusive():
            refuse(why)
        else:
            in_background(self, check_view, keep, refuse)

    def _change(self, camera: CameraSettings) -> None:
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
        job.said.connect(self.said)
        job.stepped.connect(self.stepped)
        job.succeeded.connect(lambda printed: end(then, printed))
        job.failed.connect(lambda reason: end(self.failed.emit, reason))


def _accuracy(result: Evaluation) -> Accuracy:
    return Accuracy(
        mae=round(result.mae, 2),
        bias=round(result.bias, 2),
        mean_people=round(result.mean_labelled, 1),
        frames=result.images,
        fingerprint=result.fingerprint,
    )
