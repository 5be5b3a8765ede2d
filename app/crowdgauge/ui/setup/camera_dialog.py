"""Adds a camera, or changes one."""

from collections.abc import Callable

from PyQt6.QtCore import QRect, Qt
from PyQt6.QtGui import QColor, QPainter, QPixmap
from PyQt6.QtWidgets import QComboBox, QDialogButtonBox, QLabel, QLineEdit, QWidget

from crowdgauge.capture import refusals
from crowdgauge.capture.camera import Feed
from crowdgauge.capture.first_frames import first_feeds
from crowdgauge.capture.login import VARIABLE_PREFIX
from crowdgauge.capture.source import Kind, parse_source, with_login
from crowdgauge.counting.sideways import better_rotation
from crowdgauge.service.open_venue import OpenVenue
from crowdgauge.ui import theme
from crowdgauge.ui.background import in_background
from crowdgauge.ui.controls import Form, button, row
from crowdgauge.ui.live.scene import fitted, paint_frame
from crowdgauge.ui.setup.camera_finder import CameraFinder
from crowdgauge.ui.text import Label
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.loading import camera_for
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import size_wh

_PREVIEW, _AS_SENT = QRect(0, 0, 384, 216), "Automatic"
_ENTERED = ("name", "source", "user", "password_env", "certificate", "rotate", "aspect")


class CameraDialog(Form):
    def __init__(
        self,
        parent: QWidget,
        venue: OpenVenue,
        camera: CameraSettings | None,
        private: bool,
        then: Callable[[str], None],
    ) -> None:
        super().__init__(parent, "Edit camera" if camera else "Add camera", "Save" if camera else "Add", 620)
        self._venue, self._before, self._private, self._then = venue, camera, private, then
        self.address, self.user, self.password, self.variable, self.name = (QLineEdit() for _ in range(5))
        self.address.setPlaceholderText("rtsp://camera.example/stream1, or 0 for a webcam")
        self.password.setEchoMode(QLineEdit.EchoMode.Password)
        self.variable.setPlaceholderText(f"Optional, instead of a password: {VARIABLE_PREFIX}…")
        self.name.setPlaceholderText("Such as North gate")
        self.rotate, self.aspect = QComboBox(), QComboBox()
        self.rotate.addItems(["Upright as it is", "Turn right", "Turn upside down", "Turn left"])
        self.aspect.addItems(dict.fromkeys([_AS_SENT, "16:9", "4:3", (camera and camera.aspect) or _AS_SENT]))
        self._certificate = camera.certificate if camera else None
        self._untrusted: str | None = None
        self.finder = CameraFinder(lambda: (self.user.text().strip(), self.password.text()), self._typed_host)
        self.finder.address_found.connect(self._take_address)
        self.finder.told.connect(
            lambda text, bad: self.note.show_text(text, theme.PROBLEM if bad else theme.TEXT)
        )
        if camera:
            self._fill(camera)
        self._address_before, self._user_before = self.address.text(), self.user.text()
        self._preview = QLabel()
        self._preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._preview.hide()
        self.test = button("Test", self._test)
        self.buttons.addButton(self.test, QDialogButtonBox.ButtonRole.ResetRole)
        self.trust = button("Trust this certificate", self._trust)
        self.buttons.addButton(self.trust, QDialogButtonBox.ButtonRole.ResetRole)
        self.trust.hide()
        self.form.addRow(self.finder)
        self.add_rows({"&Address": self.address, "&User name": self.user, "&Password": self.password})
        self.add_rows({"Password &variable": self.variable, "&Name": self.name})
        self.form.addRow("Picture", row(self.rotate, Label("Shape"), self.aspect, None))
        self.form.addRow(self._preview)
        for choice in (self.rotate, self.aspect):
            choice.activated.connect(lambda: self._test() if self.address.text() else None)
        self.note.setText("The password goes to the system keyring, never into the venue file.")
        self.present()
        self.address.setFocus()

    def _fill(self, camera: CameraSettings) -> None:
        endpoint = camera.source.endpoint
        try:
            self.address.setText(
                camera.source.label if camera.source.kind is Kind.SIMULATED else camera.source.shareable()
            )
        except UserError:
            self.address.setPlaceholderText("Unchanged; it holds a password, and so is not shown")
        self.user.setText(camera.user or (endpoint.user.get_secret_value() if endpoint else ""))
        self.password.setPlaceholderText("Unchanged")
        self.variable.setText(camera.password_env or "")
        self.name.setText(camera.name)
        self.rotate.setCurrentIndex(camera.rotate // 90)
        self.aspect.setCurrentText(camera.aspect or _AS_SENT)

    def ask_for_password(self) -> None:
        self.password.setPlaceholderText("")
        self.password.setFocus()
        self.note.show_text("This camera’s password is not on this computer: type it again.", theme.PROBLEM)

    def _typed_host(self) -> str:
        return self.address.text().rpartition("://")[2].rpartition("@")[2].partition("/")[0].strip()

    def _take_address(self, address: str, name: str) -> None:
        self.address.setText(address)
        if name not in self._venue.venue.names:
            self.name.setText(self.name.text() or name)

    def _trust(self) -> None:
        self._certificate = self._untrusted
        self._test()

    def _entered(self) -> CameraSettings:
        camera, aspect = self._connected(), self.aspect.currentText().strip()
        rotate = 90 * self.rotate.currentIndex()
        shape = {"rotate": rotate, "aspect": None if aspect in ("", _AS_SENT) else aspect}
        return camera.with_drawing_turned(rotate - camera.rotate).changed(
            certificate=self._certificate, **shape
        )

    def _connected(self) -> CameraSettings:
        before, user, password = self._before, self.user.text().strip(), self.password.text()
        variable = self.variable.text().strip() or None
        same_login = before and (user, password, variable) == (self._user_before, "", before.password_env)
        if before and same_login and self.address.text() == self._address_before:
            return before.changed(name=self.name.text())
        source = parse_source(self.address.text())
        source.shareable()
        old, new = before and before.source.endpoint, source.endpoint
        if same_login and old and new and old.host == new.host:
            password = old.password.get_secret_value()
        password = password or (new.password.get_secret_value() if new else "")
        # A user with no password typed is looked up in the keyring, unless the camera is new.
        if not variable and (password or not before):
            source = with_login(source, user, password)
        camera = camera_for(source, [] if self._venue.is_drill else self._venue.venue.names)
        login = (
            {"user": camera.user or user or None, "password_env": variable}
            if new
            else {"user": None, "password_env": None}
        )
        return (before or camera).changed(
            name=self.name.text().strip() or camera.name, source=source, **login
        )

    def apply(self) -> None:
        camera = self._entered()
        if self._before is None:
            self._venue.leave_drill()
        elif now := self._venue.venue.camera(self._before.name):
            # Its zones may have been edited while this was open.
            same_view = (now.source.identity, now.link.shape) == (camera.source.identity, camera.link.shape)
            now = (now if same_view else now.with_another_view()).with_drawing_turned(
                camera.rotate - now.rotate
            )
            camera = now.changed(**{key: getattr(camera, key) for key in _ENTERED})
        self._venue.change_camera(camera, self._before.name if self._before else None)
        self._then(camera.name)

    def _test(self) -> None:
        try:
            camera = self._entered()
        except UserError as error:
            self._refused(str(error))
            return
        self.test.setEnabled(False)
        self.note.show_text("Connecting…", theme.MUTED)
        self.trust.hide()

        def look() -> tuple[Feed, int | None]:
            if camera.source.endpoint:
                refusals.try_again(camera.source.endpoint.host)
            (feed,) = first_feeds([camera.link])
            return feed, better_rotation(feed.newest.frame_bgr, camera.rotate) if feed.newest else None

        in_background(self, look, lambda found: self._tested(*found), self._refused)

    def _tested(self, feed: Feed, better: int | None) -> None:
        self._untrusted = feed.diagnosis.certificate if feed.diagnosis else None
        self.trust.setVisible(bool(self._untrusted))
        if feed.newest is None:
            self._refused(feed.fault.reason if feed.fault else "")
            return
        preview = QPixmap(_PREVIEW.size())
        preview.fill(QColor(theme.PANEL))
        with QPainter(preview) as painter:
            paint_frame(
                painter, fitted(feed.newest.frame_bgr, _PREVIEW), feed.newest.frame_bgr, self._private
            )
        self._preview.setPixmap(preview)
        self._preview.show()
        self.test.setEnabled(True)
        text = "It works: {}×{} pixels.".format(*size_wh(feed.newest.frame_bgr))
        if better is not None:
            text += f" People do not seem to stand upright: try “{self.rotate.itemText(better // 90)}”."
        self.note.show_text(text, theme.TEXT if better is None else theme.PROBLEM)

    def _refused(self, reason: str) -> None:
        self._preview.hide()
        self.test.setEnabled(True)
        self.note.show_text(reason, theme.PROBLEM)
