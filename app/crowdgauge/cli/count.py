"""`crowdgauge count`."""

import csv
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import track

from crowdgauge.capture.recording import VIDEO_SUFFIXES, video_frames
from crowdgauge.capture.source import may_hold_password
from crowdgauge.capture.wire import CapturedFrame
from crowdgauge.cli import options
from crowdgauge.cli.counting import careful_for_auto, open_counter
from crowdgauge.counting.models import Models
from crowdgauge.counting.recordings import counts_of
from crowdgauge.records.names import as_text_cell
from crowdgauge_engine.backends import BackendName
from crowdgauge_engine.bundle import AUTO_MODEL, CAREFUL_MODEL
from crowdgauge_engine.counter import CountError
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import IMAGE_SUFFIXES, Frame, read_image

_UNREADABLE_PHOTO_SUFFIXES = {".avif", ".heic", ".heif", ".jxl", ".dng"}
"""A folder of a phone's photos must not seem to have been counted whole."""


def count(
    paths: Annotated[list[str], typer.Argument(metavar="PATH…", help="Images, videos, or folders of them.")],
    model: options.Model = AUTO_MODEL,
    scale: options.Scale = None,
    backend: options.Backend = BackendName.AUTO,
) -> None:
    """Count images and videos as fast as possible, and print CSV: source,frame,seconds,count."""
    with ExitStack() as opened:
        counter = cache(lambda name: opened.enter_context(open_counter(name, backend, scale)))

        def counts(path: Path) -> Iterator[tuple[float, float | None]]:
            if path.suffix.lower() in VIDEO_SUFFIXES:
                return counts_of(
                    video_frames(path),
                    Models.of(counter(model), counter(CAREFUL_MODEL) if model == AUTO_MODEL else None),
                )
            return counts_of([CapturedFrame(_photo(path), 0)], Models(counter(careful_for_auto(model))))

        counter(careful_for_auto(model))  # A back end that cannot run is told once, not for each file.
        failures = _count(counts, paths)
    if failures:
        raise typer.Exit(1)


def _count(counts: Callable[[Path], Iterator[tuple[float, float | None]]], paths: list[str]) -> int:
    """Returns how many could not be counted."""
    files: list[Path] = []
    failures = 0
    for text in paths:
        try:
            files += _files(text)
        except UserError as error:
            failures += 1
            print(error, file=sys.stderr)

    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["source", "frame", "seconds", "count"])
    # Rows that scroll by on a terminal are progress enough.
    quiet = sys.stdout.isatty() or not sys.stderr.isatty()
    for path in track(files, "Counting", console=Console(stderr=True), transient=True, disable=quiet):
        try:
            for index, (seconds, people) in enumerate(counts(path)):
                table.writerow(
                    [
                        as_text_cell(str(path)),
                        index,
                        f"{seconds:.3f}",
                        "" if people is None else f"{people:.1f}",
                    ]
                )
        except UserError as error:
            failures += 1
            print(f"{path}: {error}" if isinstance(error, CountError) else error, file=sys.stderr)
    return failures


def _files(text: str) -> list[Path]:
    path = Path(text)
    if path.is_file():
        return [path]
    if not path.is_dir():
        if may_hold_password(text):
            raise UserError("count reads files and folders: for a camera's address, use watch or record.")
        raise UserError(f"{path}: no such file or folder.")
    suffixes = IMAGE_SUFFIXES | VIDEO_SUFFIXES | _UNREADABLE_PHOTO_SUFFIXES
    found = [
        each
        for each in path.rglob("*")
        if each.suffix.lower() in suffixes
        and not each.is_dir()
        # Wastebaskets, thumbnails, and the twin that a Mac leaves beside every file that it copies.
        and not any(part.startswith(".") for part in each.relative_to(path).parts)
    ]
    if not found:
        raise UserError(f"{path} holds no images or videos.")
    return sorted(found)


def _photo(path: Path) -> Frame:
    if path.suffix.lower() in _UNREADABLE_PHOTO_SUFFIXES:
        raise UserError(f"{path}: this format cannot be read; export it as JPEG or PNG.")
    return read_image(path)
