import trustme
from PyQt6.QtCore import Qt

from crowdgauge.ui.setup.camera_dialog import CameraDialog
from tests.rigs.front import front, tls_with
from tests.rigs.onvif_device import onvif_device
from tests.rigs.operator import PATIENCE_MS, click, press, shown_count, type_into, visible
from tests.rigs.rtsp import PASSWORD, USER


def says(qtbot, dialog, text):
    qtbot.waitUntil(lambda: text in dialog.note.text(), timeout=PATIENCE_MS)


def test_a_camera_is_added_through_discovery_and_a_lost_password_is_asked_for(
    qtbot, open_window, rtsp_camera, monkeypatch, passwords
):
    window = open_window()
    with onvif_device(monkeypatch, rtsp_camera.port):
        press(qtbot, window, Qt.Key.Key_N)
        dialog = visible(window, CameraDialog)
        found = dialog.finder.found
        click(qtbot, dialog.finder.search)
        says(qtbot, dialog, "click your camera")
        click(qtbot, found.viewport(), found.visualItemRect(found.item(0)).center())
        says(qtbot, dialog, "asks for a user name")
        type_into(qtbot, dialog.user, USER)
        type_into(qtbot, dialog.password, PASSWORD)
        click(qtbot, found.viewport(), found.visualItemRect(found.item(0)).center())
        says(qtbot, dialog, "suits counting")
    click(qtbot, dialog.confirm)
    assert shown_count(qtbot, window) > 50
    assert window.venue.venue.names == ["Side door"]

    path, window = window.venue.file.path, open_window()
    passwords.clear()
    window.sources.open_venue(path)
    qtbot.waitUntil(lambda: window.findChild(CameraDialog) is not None, timeout=PATIENCE_MS)
    dialog = visible(window, CameraDialog)
    type_into(qtbot, dialog.password, PASSWORD)
    click(qtbot, dialog.confirm)
    assert shown_count(qtbot, window) > 50


def test_a_self_signed_camera_is_trusted_and_turned_with_a_preview(qtbot, window, rtsp_camera):
    with front(rtsp_camera.port, tls_with(trustme.CA().issue_cert("camera.invalid"))) as before:
        press(qtbot, window, Qt.Key.Key_N)
        dialog = visible(window, CameraDialog)
        type_into(qtbot, dialog.address, f"rtsps://{USER}:{PASSWORD}@127.0.0.1:{before.port}/stream")
        click(qtbot, dialog.test)
        says(qtbot, dialog, "certificate")
        click(qtbot, dialog.trust)
        says(qtbot, dialog, "It works: 640×360")
        qtbot.keyClick(dialog.rotate, Qt.Key.Key_Down)
        says(qtbot, dialog, "It works: 360×640")
        click(qtbot, dialog.confirm)
        assert all(each in window.venue.file.path.read_text() for each in ("certificate = ", "rotate = 90"))
