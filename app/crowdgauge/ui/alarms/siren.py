"""Makes an alarm heard, and knows whether it was."""

from PyQt6.QtCore import QObject
from PyQt6.QtWidgets import QApplication, QWidget

from crowdgauge.ui.background import in_background
from crowdgauge.ui.preflight import play_alarm, sound_output


class Siren(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window, self._playing = window, False
        self.soundings = 0
        self.silent = False
        """Whether there was nothing to play it on, the last time that it was tried."""
        in_background(self, lambda: bool(sound_output()), self._ended, lambda _: self._ended(False))

    def follow(self, soundings: int) -> None:
        """One that comes while another plays is played after it."""
        if soundings != self.soundings and not self._playing:
            self.soundings, self._playing = soundings, True
            QApplication.alert(self._window)
            if self.silent:
                QApplication.beep()
            in_background(self, play_alarm, self._ended, lambda _: self._ended(False))

    def _ended(self, heard: bool) -> None:
        self._playing, self.silent = False, not heard
