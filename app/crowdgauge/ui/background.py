"""Slow work, kept out of the window's own thread."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from PyQt6.QtCore import QObject, QTimer

from crowdgauge_engine.errors import UserError

_log = logging.getLogger(__name__)
_Result = TypeVar("_Result")


def in_background(
    owner: QObject,
    work: Callable[[], _Result],
    then: Callable[[_Result], object],
    failed: Callable[[str], object],
) -> None:
    """`then` or `failed` runs in the window's thread, unless `owner` has gone by then."""
    outcome: Future[_Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:  # It is reported, and the cameras are still watched.
            _log.debug("Background work failed", exc_info=True)
            outcome.set_exception(error)

    def look() -> None:
        if outcome.done():
            timer.stop()
            timer.deleteLater()
            if error := outcome.exception():
                failed(str(error) if isinstance(error, UserError) else f"It failed ({type(error).__name__}).")
            else:
                then(outcome.result())

    timer = QTimer(owner)
    timer.timeout.connect(look)
    timer.start(15)
    threading.Thread(target=run, name="background", daemon=True).start()
