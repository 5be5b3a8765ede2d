"""The program's own messages, kept in the log folder for whoever looks into a fault later."""

import logging
import queue
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import QueueHandler, QueueListener, RotatingFileHandler
from pathlib import Path

FILE_NAME = "diagnostics.log"
FILE_BYTES, OLD_FILES = 2_000_000, 4
PACKAGES = ("crowdgauge", "crowdgauge_engine")
"""No other library's messages are kept: they may quote an address."""


class Discreet(logging.Formatter):
    """Gives an exception's type and where it came from, but not its text, which may hold a password."""

    def __init__(self, time_format: str) -> None:
        super().__init__("%(asctime)s %(message)s", time_format)

    def formatException(self, ei: tuple[object, ...]) -> str:
        error = ei[1]
        assert isinstance(error, BaseException)
        return "".join([*traceback.format_tb(error.__traceback__), type(error).__name__])


class _File(RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk has an alarm of its own."""


@contextmanager
def kept_in(folder: Path) -> Iterator[None]:
    """A slow disk holds up nobody who logs."""
    file = _File(folder / FILE_NAME, maxBytes=FILE_BYTES, backupCount=OLD_FILES, encoding="utf-8", delay=True)
    lines: queue.SimpleQueue[logging.LogRecord] = queue.SimpleQueue()
    handler, writer = QueueHandler(lines), QueueListener(lines, file)
    handler.setFormatter(Discreet("%Y-%m-%dT%H:%M:%S%z"))
    writer.start()
    for package in PACKAGES:
        logging.getLogger(package).addHandler(handler)
    try:
        yield
    finally:
        for package in PACKAGES:
            logging.getLogger(package).removeHandler(handler)
        writer.stop()
        with suppress(OSError):
            file.close()
