"""Where the pictures of incidents lie in a log folder."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from crowdgauge.clock import local_time
from crowdgauge.readings import Place
from crowdgauge.records.names import as_folder_name

_TIME = "%Y-%m-%dT%H.%M.%S%z"


@dataclass(frozen=True, order=True)
class Picture:
    unix_s: float
    why: str
    path: Path


def _folder(log: Path, place: Place) -> Path:
    return log / "pictures" / as_folder_name(place.full_name) / as_folder_name(place.zone)


def path_for(log: Path, place: Place, unix_s: float, why: str) -> Path:
    return _folder(log, place) / f"{local_time(unix_s).strftime(_TIME)} {why}.jpg"


def _pictures(paths: list[Path]) -> list[Picture]:
    found = []
    for path in paths:
        when, _, why = path.stem.partition(" ")
        with suppress(ValueError):  # It is somebody else's.
            found.append(Picture(datetime.strptime(when, _TIME).timestamp(), why, path))  # noqa: DTZ007
    return sorted(found)


def pictures_of(log: Path, place: Place, from_s: float, to_s: float) -> list[Picture]:
    return [
        each for each in _pictures([*_folder(log, place).glob("*.jpg")]) if int(from_s) <= each.unix_s <= to_s
    ]


def delete_pictures(log: Path, before_s: float) -> None:
    for each in _pictures([*log.glob("pictures/*/*/*.jpg")]):
        if each.unix_s < before_s:
            each.path.unlink(missing_ok=True)
