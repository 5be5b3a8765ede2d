"""The part of the camera dialog that finds a camera's address."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QComboBox, QListWidget, QVBoxLayout, QWidget

from crowdgauge.capture import discovery
from crowdgauge.capture.discovery import MAKERS_PATHS, Device, Stream
from crowdgauge.ui.background import in_background
from crowdgauge.ui.controls import button, row


class CameraFinder(QWidget):
    address_found = pyqtSignal(str, str)
    """With a name for the camera, if it has one."""
    told = pyqtSignal(str, bool)
    """With whether it is a problem."""

    def __init__(self, login: Callable[[], tuple[str, str]], typed_host: Callable[[], str]) -> None:
        super().__init__()
        self._login, self._typed_host = login, typed_host
        self._rows: list[tuple[Device, Stream | None]] = []
        self.search, self.makers, self.found = (
            button("Find cameras", self._search),
            QComboBox(),
            QListWidget(),
        )
        self.makers.addItems(["Or use a maker’s usual address…", *MAKERS_PATHS])
        self.makers.textActivated.connect(self._take_pattern)
        self.found.setFixedHeight(120)
        self.found.hide()
        self.found.clicked.connect(lambda index: self._choose(*self._rows[index.row()]))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(row(self.search, self.makers))
        column.addWidget(self.found)

    def _search(self) -> None:
        self.search.setEnabled(False)
        self.told.emit("Searching the local network…", False)
        in_background(self, discovery.search, self._show_devices, self._failed)

    def _failed(self, reason: str, advice: str = "") -> None:
        self.search.setEnabled(True)
        self.told.emit(f"{reason} {advice}".strip(), True)

    def _show_devices(self, devices: list[Device]) -> None:
        self.search.setEnabled(True)
        self._show([(each, None) for each in devices])
        none = "No ONVIF camera answered. Type its host as the address, and choose its maker."
        self.told.emit(
            "Type its user name and password, and click your camera." if devices else none, not devices
        )

    def _show(self, rows: list[tuple[Device, Stream | None]]) -> None:
        self._rows = rows
        self.found.clear()
        self.found.addItems(f"      {stream}" if stream else str(device) for device, stream in rows)
        self.found.setVisible(bool(rows))

    def _choose(self, device: Device, stream: Stream | None) -> None:
        if stream:
            self.address_found.emit(stream.address, device.name)
            self.told.emit(
                stream.warning or "This stream suits counting. Press Test to see it.", bool(stream.warning)
            )
            return
        self.told.emit("Asking it for its streams…", False)
        asking = partial(discovery.streams_of, device, *self._login())
        failed = partial(self._failed, advice="Then click it again.")
        in_background(self, asking, partial(self._show_streams, device), failed)

    def _show_streams(self, device: Device, streams: list[Stream]) -> None:
        devices = [each for each, stream in self._rows if stream is None]
        self._show(
            [(each, stream) for each in devices for stream in (None, *(streams if each == device else ()))]
        )
        if not streams or device not in devices:
            self._failed("It lists no stream.")
            return
        best = discovery.suited(streams)[0]
        self.found.setCurrentRow(self._rows.index((device, best)))
        self._choose(device, best)

    def _take_pattern(self, maker: str) -> None:
        if maker in MAKERS_PATHS:
            host = self._typed_host()
            self.address_found.emit(f"rtsp://{host or 'HOST'}{MAKERS_PATHS[maker]}", "")
            self.told.emit(
                "Press Test to try it." if host else "Write the camera’s host in place of HOST.", False
            )
