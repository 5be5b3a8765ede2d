"""A fault of the window itself. It ends nothing else, and leaves no old count on the screen."""

import logging
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from weakref import WeakKeyDictionary

from PyQt6.QtWidgets import QWidget

from crowdgauge.health import WINDOW
from crowdgauge.station.station import Station
from crowdgauge.ui import theme
from crowdgauge.ui.controls import button, row
from crowdgauge.ui.text import ElidedLabel

_log = logging.getLogger(__name__)
_HIDDEN_S = 3.0


class Faults(QWidget):
    """A line that tells of the fault until it is dismissed."""

    def __init__(self, station: Station) -> None:
        super().__init__()
        self._station, self._logged = station, set[object]()
        self._failed_s: WeakKeyDictionary[QWidget, float] = WeakKeyDictionary()
        self.text, self.dismiss = ElidedLabel(size_px=15, bold=True), button("Dismiss", self._dismiss)
        self.setLayout(layout := row(self.text, self.dismiss))
        layout.setStretch(0, 1)
        layout.setContentsMargins(12, 8, 10, 0)
        self.hide()

    @contextmanager
    def of(self, part: QWidget) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.contain(error, part)

    def contain(self, error: BaseException, part: QWidget | None = None) -> None:
        """Without a `part`, the widgets whose code was running have failed, and all that hold them."""
        frames = list(traceback.walk_tb(error.__traceback__))
        for widget in [part] if part else [frame.f_locals.get("self") for frame, _ in frames]:
            with suppress(RuntimeError):  # Qt may have deleted it.
                while isinstance(widget, QWidget):
                    self._failed_s[widget] = time.monotonic()
                    widget = None if widget.isWindow() else widget.parentWidget()
        if (where := tuple((frame.f_code, line) for frame, line in frames)) not in self._logged:
            self._logged.add(where)
            _log.error("A part of the window failed", exc_info=error)
        problem = f"A part of the window has failed ({type(error).__name__})."
        self._station.health.report(WINDOW, problem)
        self.text.show_text(f"{problem} Counting, alarms and recording go on.", theme.PROBLEM)
        self.show()

    def hides(self, part: QWidget) -> bool:
        return part in self._failed_s and time.monotonic() - self._failed_s[part] < _HIDDEN_S

    def _dismiss(self) -> None:
        self._station.health.report(WINDOW, None)
        self.hide()
