"""What the window remembers between runs. Never a camera's address."""

from pathlib import Path

import platformdirs
from PyQt6.QtCore import QByteArray, QSettings


class Preferences:
    def __init__(self) -> None:
        path = platformdirs.user_config_path("crowdgauge", appauthor=False) / "window.ini"
        self._settings = QSettings(str(path), QSettings.Format.IniFormat)

    def layout(self, name: str) -> QByteArray:
        saved = self._settings.value(f"layout/{name}")
        return saved if isinstance(saved, QByteArray) else QByteArray()

    def keep_layout(self, name: str, state: QByteArray) -> None:
        self._keep(f"layout/{name}", state)

    @property
    def opacity_percent(self) -> int:
        saved = str(self._settings.value("opacity"))
        return int(saved) if saved.isdecimal() else 60

    @opacity_percent.setter
    def opacity_percent(self, percent: int) -> None:
        self._keep("opacity", percent)

    @property
    def last_venue(self) -> Path | None:
        saved = self._settings.value("venue")
        return Path(str(saved)) if saved else None

    @last_venue.setter
    def last_venue(self, path: Path) -> None:
        self._keep("venue", str(path.resolve()))

    @property
    def operator(self) -> str:
        """Who last answered an alarm."""
        return str(self._settings.value("operator", ""))

    @operator.setter
    def operator(self, name: str) -> None:
        self._keep("operator", name)

    @property
    def private(self) -> bool:
        return str(self._settings.value("private")) == "yes"

    @private.setter
    def private(self, private: bool) -> None:
        self._keep("private", "yes" if private else "no")

    def _keep(self, key: str, value: object) -> None:
        self._settings.setValue(key, value)
        self._settings.sync()
