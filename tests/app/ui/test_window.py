import re
import time

import cv2
import numpy as np
import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFileDialog, QLabel, QLineEdit, QMessageBox, QPushButton

from crowdgauge.capture.source import parse_source
from crowdgauge.ui.camera_dialog import CameraDialog
from crowdgauge_training.simulation.venue import SimulatedVenue
from tests.rigs.program import logged_rows
from tests.rigs.rtsp import PASSWORD, PASSWORD_CORE, USER, RtspCamera

CTRL = Qt.KeyboardModifier.ControlModifier
PATIENCE_MS = 30_000


def press(qtbot, window, key, modifier=CTRL):
    with qtbot.waitActive(window):
        window.activateWindow()
    qtbot.keyClick(window, key, modifier)


def shown_count(qtbot, window):
    label = window.dashboard.counts.count
    qtbot.waitUntil(lambda: label.isVisible() and label.text().isdecimal(), timeout=PATIENCE_MS)
    return int(label.text())


def wait_until_unknown(qtbot, window):
    qtbot.waitUntil(lambda: window.dashboard.counts.count.text() == "Unknown", timeout=PATIENCE_MS)


def visible(window, kind):
    (found,) = [each for each in window.findChildren(kind) if each.isVisible()]
    return found


def choose_path(qtbot, window, path):
    dialog = visible(window, QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()


def all_text(window):
    return " ".join([window.windowTitle()] + [label.text() for label in window.findChildren(QLabel)])


def test_an_operator_watches_a_real_camera_through_an_outage(
    qtbot, window, mall, mall_stream, tmp_path, data_home
):
    with RtspCamera(mall_stream) as camera:
        press(qtbot, window, "N")
        dialog = visible(window, CameraDialog)
        for field, text in [
            (dialog.address, f"rtsp://127.0.0.1:{camera.port}/stream"),
            (dialog.user, USER),
            (dialog.password, PASSWORD),
        ]:
            qtbot.keyClicks(field, text)
        qtbot.keyClick(dialog.password, Qt.Key.Key_Return)
        labelled = [len(image.heads_xy) for image in mall]
        assert 0.7 * min(labelled) < shown_count(qtbot, window) < 1.3 * max(labelled)
        qtbot.waitUntil(lambda: "counts a second" in window.status.engine.text())
        assert "haf-lite  ·  OpenVINO CPU" in window.status.engine.text()
        qtbot.wait(2500)

        camera.kill()
        wait_until_unknown(qtbot, window)
        assert window.dashboard.counts.state.text() == "● Camera offline"
        qtbot.wait(1500)
        camera.start()
        shown_count(qtbot, window)
        qtbot.wait(2500)
        plotted = window.dashboard.plot.curves[0].getOriginalDataset()[1]
        assert re.fullmatch(r"_*#+_+#+", "".join("_" if np.isnan(count) else "#" for count in plotted))

        log = data_home / "crowdgauge" / "log"
        assert {"ok", "offline"} <= {row["status"] for row in logged_rows(log)}
        press(qtbot, window, "L")
        assert "CSV log stopped" in window.status.recording.text()
        qtbot.wait(300)
        rows = len(logged_rows(log))
        qtbot.wait(2100)
        assert len(logged_rows(log)) == rows
        press(qtbot, window, "L")
        qtbot.waitUntil(lambda: len(logged_rows(log)) > rows)

        press(qtbot, window, "W")
        visible(window, QMessageBox).button(QMessageBox.StandardButton.Cancel).click()
        qtbot.wait(100)
        assert window.dashboard.isVisible()
        assert PASSWORD_CORE not in all_text(window)
        press(qtbot, window, "W")
        visible(window, QMessageBox).button(QMessageBox.StandardButton.Yes).click()
        qtbot.waitUntil(window.welcome.isVisible)
    window.close()
    assert not any(
        PASSWORD_CORE.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()
    )


def test_the_demo_shows_about_its_true_count_and_is_logged_only_on_request(
    qtbot, window, tmp_path, data_home
):
    (button,) = [each for each in window.welcome.findChildren(QPushButton) if "demo" in each.text()]
    qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(
        lambda: bool(window.dashboard.current and window.dashboard.current.feed.newest), timeout=PATIENCE_MS
    )
    start_s, venue = time.monotonic(), SimulatedVenue()
    for _ in range(4):
        shown = shown_count(qtbot, window)
        assert shown == pytest.approx(len(venue.heads_xy(time.monotonic() - start_s)), rel=0.15)
        qtbot.wait(700)
    assert "Simulated" in window.windowTitle()
    assert window.status.recording.text() == "Not recorded"

    (tmp_path / "drill").mkdir()
    press(qtbot, window, "L")
    choose_path(qtbot, window, tmp_path / "drill")
    qtbot.waitUntil(lambda: len(logged_rows(tmp_path / "drill")) >= 3)
    assert [row["zone"] for row in logged_rows(tmp_path / "drill")[:3]] == ["all", "Barrier", "Arena"]
    assert not data_home.exists()


def test_a_snapshot_holds_the_overlay_only_while_it_is_on(qtbot, window, tmp_path):
    window.sources.open_demo()
    shown_count(qtbot, window)

    def blueness(name):
        press(qtbot, window, "S")
        choose_path(qtbot, window, tmp_path / name)
        picture = cv2.imread(tmp_path / f"{name}.png").astype(int)[:720]
        return np.mean(picture[..., 0] - picture[..., 1] > 40)

    with_overlay = blueness("with")
    press(qtbot, window, "O", Qt.KeyboardModifier.NoModifier)
    assert with_overlay > blueness("without") + 0.05


def test_a_replay_that_has_ended_shows_no_number_anywhere(qtbot, window, crowd_video, tmp_path):
    (tmp_path / "hall.toml").write_text(f"""version = 1
        [[camera]]
        name = "<b>Hall</b>"
        source = '{crowd_video}'
        zone = [{{name = "<i>Bar", polygon = [[0, 0], [1, 0], [1, 1]], capacity = 5}}]
    """)
    press(qtbot, window, "O", CTRL | Qt.KeyboardModifier.ShiftModifier)
    choose_path(qtbot, window, tmp_path / "hall.toml")
    shown_count(qtbot, window)
    panel = window.dashboard.counts
    assert panel.zone_cards[0].level.text() == "● Critical"
    named = [label for label in window.findChildren(QLabel) if "<" in label.text()]
    assert {label.textFormat() for label in named} == {Qt.TextFormat.PlainText}
    wait_until_unknown(qtbot, window)
    assert not re.search(r"\d|Critical|Normal", all_text(panel).replace(crowd_video.name, ""))


def test_several_cameras_are_listed_and_switched_by_key(qtbot, window, rtsp_camera):
    for url in (rtsp_camera.url(), rtsp_camera.url(path="other")):
        window.sources.add(parse_source(url))
    cameras = window.dashboard.cameras
    qtbot.waitUntil(
        lambda: "people" in all_text(cameras) and "offline" in all_text(cameras), timeout=PATIENCE_MS
    )
    assert cameras.isVisible()
    shown_count(qtbot, window)
    press(qtbot, window, Qt.Key.Key_PageDown, Qt.KeyboardModifier.NoModifier)
    wait_until_unknown(qtbot, window)
    assert window.dashboard.counts.name.text().endswith("other")


def test_a_mistyped_address_keeps_the_dialog_open(qtbot, window):
    press(qtbot, window, "N")
    dialog = visible(window, CameraDialog)
    qtbot.keyClicks(dialog.address, "rstp://j:hunter2@camera.example")
    qtbot.keyClick(dialog.address, Qt.Key.Key_Return)
    assert dialog.isVisible()
    assert "starts with rtsp://" in dialog.note.text()


def test_size_and_opacity_are_remembered(open_window):
    first = open_window()
    first.resize(780, 590)
    first.dashboard.video.slider.setValue(25)
    size = first.size()
    first.close()
    second = open_window()
    assert second.height() == size.height()
    assert second.dashboard.video.slider.value() == 25
