"""Cameras from what the user names: a venue file, or bare sources."""

import io
import re
import tomllib
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from pydantic import ValidationError

from crowdgauge.capture.source import Kind, Source, may_hold_password, parse_source
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.fields import MAX_NAME_LENGTH
from crowdgauge.venue.model import Venue
from crowdgauge_engine.errors import UserError, first_mistake
from crowdgauge_engine.files import read_at_most

_MAX_FILE_MB = 1


def read_venue_text(path: Path) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(read_at_most(path, _MAX_FILE_MB)), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text: save it as UTF-8.") from None


def load_venue(path: Path) -> Venue:
    try:
        return Venue.from_file(tomllib.loads(read_venue_text(path)), path.parent)
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from None
    except RecursionError:
        raise UserError(f"{path} is not a venue file: its brackets nest too deeply.") from None
    except ValidationError as error:
        raise UserError(f"{path}: {first_mistake(error)}.") from None


def venue_file(arguments: Sequence[str]) -> Path | None:
    """The venue file among a command's sources, if there is one."""
    files = [text for text in arguments if text.lower().endswith(".toml") and not may_hold_password(text)]
    if files and len(arguments) > 1:
        raise UserError("Give either one venue file or a list of sources, not both.")
    return Path(files[0]) if files else None


def venue_from(arguments: Sequence[str]) -> Venue:
    if path := venue_file(arguments):
        venue = load_venue(path)
        if not (venue.cameras or venue.nodes):
            raise UserError(f"{path} has no [[camera]], and no nodes to watch.")
        return venue
    cameras: list[CameraSettings] = []
    for text in arguments:
        cameras.append(camera_for(parse_source(text), (camera.name for camera in cameras)))
    return Venue(version=1, camera=tuple(cameras))


def camera_for(source: Source, taken: Iterable[str] = ()) -> CameraSettings:
    """Named after its source, so that its log continues in the same folder the next time."""
    described = f"replay {Path(source.label).stem}" if source.kind is Kind.FILE else source.label
    name = re.sub(r"[^\w.]+", "-", described.rpartition("://")[2]).strip("-")
    if len(name) > MAX_NAME_LENGTH - 4:
        name = f"{name[:26]}…{name[-26:]}"  # A recorder's channels differ at the end.
    used = {each.casefold() for each in taken}
    candidates = (name if number == 1 else f"{name}-{number}" for number in count(1))
    user = source.endpoint.user.get_secret_value() if source.endpoint else None
    return CameraSettings(
        name=next(each for each in candidates if each.casefold() not in used),
        source=source,
        user=user or None,
    )
