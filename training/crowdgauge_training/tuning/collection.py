"""Picks frames to label that differ in crowd, light and time."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from crowdgauge_engine.errors import UserError
from crowdgauge_engine.files import write_whole
from crowdgauge_engine.frames import Frame

USUAL_FRAMES = 20
_WEIGHTS = (2.0, 1.0, 1.0)
"""Of crowd, light and time."""
_SMALLEST_RANGES = (3.0, 25.0, 1.0)
"""So that a flicker of one that hardly varies is not taken for variety."""
_SAME_PICTURE = 6


@dataclass(frozen=True, eq=False)
class _Candidate:
    name: str
    jpeg: bytes
    thumbnail: Frame
    people: float
    time_s: float


class FramePicker:
    """Holds no more than it wants: of the two that are most alike, one goes."""

    def __init__(self, wanted: int = USUAL_FRAMES) -> None:
        self._wanted, self._kept = wanted, list[_Candidate]()

    def __len__(self) -> int:
        return len(self._kept)

    def __str__(self) -> str:
        people = [each.people for each in self._kept]
        return (
            f"{len(people)} frames with about {min(people):.0f} to {max(people):.0f} people"
            if people
            else "No frames"
        )

    def offer(self, frame_bgr: Frame, people: float, time_s: float, name: str) -> None:
        thumbnail = cv2.resize(
            cv2.cvtColor(frame_bgr, cv2.COLOR_BGR2GRAY), (64, 36), interpolation=cv2.INTER_AREA
        )
        if any(cv2.absdiff(thumbnail, each.thumbnail).max() < _SAME_PICTURE for each in self._kept):
            return
        jpeg = cv2.imencode(".jpg", frame_bgr, [cv2.IMWRITE_JPEG_QUALITY, 97])[1].tobytes()
        self._kept.append(_Candidate(name, jpeg, thumbnail, people, time_s))
        if len(self._kept) > self._wanted:
            traits = np.array([(each.people, each.thumbnail.mean(), each.time_s) for each in self._kept])
            traits = traits / np.maximum(np.ptp(traits, axis=0), _SMALLEST_RANGES) * _WEIGHTS
            distances = np.sort(np.linalg.norm(traits[:, None] - traits, axis=2), axis=1)
            loneliness = distances[:, 1] + 0.01 * distances[:, -1]
            loneliness[traits[:, 0].argmax()] = np.inf  # The fullest moment is the one that matters most.
            del self._kept[loneliness.argmin()]

    def save(self, folder: Path) -> None:
        """Beside whatever the folder holds already, and never in its place."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(f"{folder} cannot be made: {error.strerror}.") from None
        for each in self._kept:
            for number in count(1):
                path = folder / (f"{each.name}.jpg" if number == 1 else f"{each.name}-{number}.jpg")
                if not path.exists():
                    write_whole(path, [each.jpeg])
                if path.read_bytes() == each.jpeg:
                    break
