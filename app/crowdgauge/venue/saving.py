"""Writes changes into a venue file, and leaves the rest of it as the user wrote it."""

import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

import tomlkit

from crowdgauge.capture.source import Kind
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.loading import load_venue, read_venue_text
from crowdgauge.venue.model import EMPTY_VENUE, Venue
from crowdgauge_engine.errors import UserError

_COMMENTS_AND_HEADER = re.compile(r"((?:^[ \t]*(?:#.*)?\n)+)(^[ \t]*\[\[?[A-Za-z].*)", re.MULTILINE)
_MARKED_HEADER = re.compile(r"^(.*) #\ue000(\d+)$", re.MULTILINE)


class VenueFile:
    def __init__(self, path: Path, *, new: bool = False) -> None:
        self.path = path
        self._text = "version = 1\n" if new else read_venue_text(path)
        self._on_disk = not new
        self.venue = EMPTY_VENUE if new else load_venue(path)
        """As it is in the file, but with any password that was typed for this run."""

    def save(self, venue: Venue, elsewhere: Path | None = None) -> None:
        path, old = elsewhere or self.path, _plain(self.venue)
        if not elsewhere and self._on_disk and path.exists() and read_venue_text(path) != self._text:
            raise UserError(f"{path} was changed by another program: open it again, or save it elsewhere.")
        if path.resolve().parent != self.path.resolve().parent:
            for camera, entry in zip(self.venue.cameras, old.get("camera", ()), strict=True):
                if camera.source.kind is Kind.FILE:
                    del entry["source"]  # It may be relative to the old folder, and so is written again.
        text = _edited(self._text, old, venue)
        try:
            _replace(path.resolve(), text, self.path)
        except OSError as error:
            raise UserError(f"{path} cannot be written: {error.strerror}.") from None
        self.path, self._text, self._on_disk, self.venue = path, text, True, venue


def _plain(venue: Venue) -> dict[str, Any]:
    return venue.model_dump(by_alias=True, exclude_defaults=True)


def _edited(text: str, old: dict[str, Any], new: Venue) -> str:
    # To TOML, comments above a header end the table before. They are lifted out, to stay with their own.
    comments: list[str] = []

    def lift(found: re.Match[str]) -> str:
        comments.append(found[1])
        return f"{found[2]} #\ue000{len(comments) - 1}"

    document = tomlkit.parse(_COMMENTS_AND_HEADER.sub(lift, text))
    _merge(document, old, _plain(new), {camera.source.address: camera for camera in new.cameras})
    text = _MARKED_HEADER.sub(lambda found: comments[int(found[2])] + found[1], tomlkit.dumps(document))
    text = re.sub(r"(?m)^([^#\n].*\n)(?=\[)", r"\1\n", re.sub(r"\n{3,}", "\n\n", text))
    return text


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
            for key in entry.keys() & {"name", "polygon", "source"}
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


def _replace(path: Path, text: str, before: Path) -> None:
    """Whole or not at all, and readable by no more people than before."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".saving-") as folder:
        unfinished = Path(folder, path.name)
        with unfinished.open("w", encoding="utf-8") as stream:
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())
        if before.exists():
            shutil.copymode(before, unfinished)
        unfinished.replace(path)
