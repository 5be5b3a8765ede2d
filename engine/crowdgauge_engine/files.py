"""Reads a file up to a limit, and writes one whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from crowdgauge_engine.errors import UserError


def read_at_most(path: Path, megabytes: int) -> bytes:
    try:
        with path.open("rb") as stream:
            size = os.fstat(stream.fileno()).st_size
            content = stream.read(megabytes * 10**6 + 1) if size <= megabytes * 10**6 else b""
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from None
    if max(size, len(content)) > megabytes * 10**6:
        raise UserError(f"{path} is larger than the limit of {megabytes} MB.")
    return content


def write_whole(path: Path, pieces: Iterable[bytes], like: Path | None = None) -> None:
    """It keeps the permissions of the file that it replaces, or of `like`. A link stays a link."""
    target, like = path.resolve(), like or path
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".saving-") as folder:
            unfinished = Path(folder, "part")
            with unfinished.open("wb") as stream:
                stream.writelines(pieces)
                stream.flush()
                os.fsync(stream.fileno())
            if like.is_file():
                shutil.copymode(like, unfinished)
            unfinished.replace(target)
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.") from None


def require_writable(path: Path) -> None:
    """Before minutes of work whose result would be lost."""
    try:
        tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.") from None
