"""Writes changes into a venue file, and leaves the rest of it as the user wrote it."""

import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import ValidationError
from tomlkit.exceptions import TOMLKitError

from crowdgauge.capture.source import Kind, parse_source
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.loading import load_venue, read_venue_text
from crowdgauge.venue.model import EMPTY_VENUE, Venue
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.files import write_whole

_NEW_TEXT = "version = 1\n"
_COMMENTS_AND_HEADER = re.compile(r"((?:^[ \t]*(?:#.*)?\n)+)(^[ \t]*\[\[?[A-Za-z].*|\Z)", re.MULTILINE)
_MARKED_HEADER = re.compile(r"^(.*) #\ue000(\d+)$", re.MULTILINE)


class VenueFile:
    def __init__(self, path: Path, *, new: bool = False) -> None:
        self.path = path
        self._text = _NEW_TEXT if new else read_venue_text(path)
        self._on_disk = not new
        self.venue = EMPTY_VENUE if new else load_venue(path)
        """As it is in the file, but with any password that was typed for this run."""

    def save(self, venue: Venue, elsewhere: Path | None = None) -> None:
        path, old = elsewhere or self.path, self.venue.as_in_file()
        if not elsewhere and self._on_disk and path.exists() and read_venue_text(path) != self._text:
            raise UserError(f"{path} was changed by another program: open it again, or save it elsewhere.")
        if path.resolve().parent != self.path.resolve().parent:
            for camera, entry in zip(self.venue.cameras, old.get("camera", ()), strict=True):
                # File names may be relative to the old folder, and so are written again.
                if camera.source.kind is Kind.FILE:
                    del entry["source"]
                for part in (entry, entry.get("previous", {})):
                    if "model" in part:
                        part["model"] = None
            old.get("mqtt", {}).pop("ca_file", None)
        try:
            text = _edited(self._text, old, venue)
            faithful = _says(text, venue, path.parent)
        except (LookupError, ValueError, TypeError, TOMLKitError):
            faithful = False  # TOML has layouts that cannot be edited in place, such as a table in pieces.
        if not faithful:
            if not elsewhere or elsewhere.resolve() == self.path.resolve():
                raise UserError(f"{path} is laid out in a way that cannot be edited: save it elsewhere.")
            text = _edited(_NEW_TEXT, EMPTY_VENUE.as_in_file(), venue)
        with suppress(OSError):  # Writing then says why.
            path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, [text.encode()], like=self.path)
        self.path, self._text, self._on_disk, self.venue = path, text, True, venue


def _edited(text: str, old: dict[str, Any], new: Venue) -> str:
    # To TOML, comments above a header end the table before. They are lifted out, to stay with their own.
    comments: list[str] = []

    def lift(found: re.Match[str]) -> str:
        comments.append(found[1])
        return f"{found[2]} #\ue000{len(comments) - 1}" if found[2] else ""

    def put_back(upto: int) -> str:
        """Of a table that has gone, only the lines that touched its header go with it."""
        apart = (re.sub(r"(?m)(^.*#.*\n)+\Z", "", each) for each in comments[:upto])
        text = "".join([*apart, comments[upto]])
        comments[: upto + 1] = [""] * (upto + 1)
        return text

    document = tomlkit.parse(_COMMENTS_AND_HEADER.sub(lift, text.rstrip("\n") + "\n\n"))
    _merge(document, old, new.as_in_file(), {camera.source.address: camera for camera in new.cameras})
    text = _MARKED_HEADER.sub(lambda found: put_back(int(found[2])) + found[1], tomlkit.dumps(document))
    text = re.sub(r"\n{3,}", "\n\n", text + put_back(len(comments) - 1))
    return re.sub(r"(?m)^([^#\n].*\n)(?=\[)", r"\1\n", text).rstrip("\n") + "\n"


def _says(text: str, venue: Venue, folder: Path) -> bool:
    """But for the passwords, which it must not."""

    def without_logins(each: Venue) -> object:
        return each.changed(
            cameras=[camera.changed(source=parse_source("0")) for camera in each.cameras]
        ).as_in_file()

    try:
        return without_logins(Venue.from_file(tomllib.loads(text), folder)) == without_logins(venue)
    except ValidationError as error:
        # A video that has gone since is no reason to lose an edit.
        return all(each["loc"][-1:] == ("source",) for each in error.errors())


def _is_tables(value: Any) -> bool:
    return isinstance(value, tuple) and bool(value) and isinstance(value[0], dict)


def _merge(table: Any, old: dict[str, Any], new: dict[str, Any], cameras: dict[Any, CameraSettings]) -> None:
    for key in old.keys() - new.keys():
        table.pop(key, None)
    for key, value in new.items():
        if value == old.get(key):
            continue
        if key == "source":
            table[key] = cameras[value].source.shareable()
        elif _is_tables(value):
            if not table.get(key):
                table.pop(key, None)
                table[key] = [] if isinstance(table, tomlkit.items.InlineTable) else tomlkit.aot()
            _merge_tables(table[key], old.get(key, ()), value, cameras)
        elif isinstance(value, dict):
            if key not in table:
                table[key] = {}
            _merge(table[key], old.get(key, {}), value, cameras)
        else:
            table[key] = value


def _merge_tables(
    tables: Any, old: tuple[Any, ...], new: tuple[Any, ...], cameras: dict[Any, CameraSettings]
) -> None:
    """The order never changes, so what is left of the old ones lines up with the start of the new."""

    def is_among(entry: dict[str, Any], others: tuple[Any, ...]) -> bool:
        return any(
            entry[key] == other[key]
            for other in others
            for key in entry.keys() & {"name", "polygon", "points", "source"}
        )

    before: list[dict[str, Any]] = []
    for entry in old:
        successor = new[len(before) : len(before) + 1]
        if successor and (is_among(entry, successor) or not is_among(successor[0], old)):
            before.append(entry)
        else:
            del tables[len(before)]
    for index, entry in enumerate(new):
        if index == len(before):
            before.append({})
            tables.append(
                tomlkit.table() if isinstance(tables, tomlkit.items.AoT) else tomlkit.inline_table()
            )
        _merge(tables[index], before[index], entry, cameras)
