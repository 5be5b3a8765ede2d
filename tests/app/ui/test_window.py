import re

import cv2
import numpy as np
from PyQt6.QtCore import Qt, QUrl
from PyQt6.QtWidgets import QLabel, QMessageBox, QTextBrowser

from crowdgauge.ui.setup.camera_dialog import CameraDialog
from crowdgauge.venue.loading import venue_from
from tests.rigs.operator import (
    CTRL,
    PATIENCE_MS,
    all_text,
    choose_path,
    click,
    press,
    shown_count,
    visible,
    wait_until_unknown,
)
from tests.rigs.program import logged_rows
from tests.rigs.rtsp import PASSWORD, PASSWORD_CORE, USER, RtspCamera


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


def test_a_snapshot_holds_the_overlay_only_while_it_is_on(qtbot, window, tmp_path):
    window.sources.open_demo()
    window.dashboard.choose("Main stage")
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
    panel, board = window.dashboard.counts, window.dashboard.board
    assert (board.rows[0].title, board.rows[0].word) == ("<i>Bar", "Critical")
    qtbot.waitUntil(lambda: "&lt;i&gt;Bar" in all_text(window.dashboard.plot))
    named = [label for label in window.findChildren(QLabel) if re.search("<[bi]>", label.text())]
    assert {label.textFormat() for label in named} == {Qt.TextFormat.PlainText}
    wait_until_unknown(qtbot, window)
    assert not re.search(
        r"\d|Critical|Normal", (all_text(panel) + str(board.rows[0])).replace(crowd_video.name, "")
    )


def test_a_dead_camera_is_listed_first_and_a_click_or_a_key_enlarges_one(qtbot, window, rtsp_camera):
    window.venue.open(venue_from([rtsp_camera.url(), rtsp_camera.url(path="other")]))
    board, wall = window.dashboard.board, window.dashboard.wall
    qtbot.waitUntil(
        lambda: [row.word for row in board.rows] == ["Unknown", "No alarm set"], timeout=PATIENCE_MS
    )
    qtbot.waitUntil(lambda: board.rows[0].details == "Camera offline", timeout=PATIENCE_MS)
    assert board.rows[1].level is None
    assert wall.tiles[0].size() == wall.tiles[1].size()
    click(qtbot, wall.tiles[0])
    shown_count(qtbot, window)
    assert wall.tiles[0].width() > 2 * wall.tiles[1].width()
    assert "unverified" in window.dashboard.counts.unit.text()
    press(qtbot, window, Qt.Key.Key_PageDown, Qt.KeyboardModifier.NoModifier)
    wait_until_unknown(qtbot, window)
    assert window.dashboard.counts.name.text().endswith("other")


def test_the_privacy_view_hides_the_people_and_keeps_the_overlay(qtbot, window, crowd_video):
    window.venue.open(venue_from([str(crowd_video)]))
    shown_count(qtbot, window)

    def detail_and_blueness():
        qtbot.wait(60)
        image = window.dashboard.wall.tiles[0].grab().toImage()
        pixels = np.frombuffer(image.bits().asstring(image.sizeInBytes()), np.uint8).reshape(
            image.height(), -1, 4
        )
        middle = pixels[
            image.height() // 3 : -image.height() // 4, image.width() // 3 : -image.width() // 3
        ].astype(int)
        return np.abs(np.diff(middle[..., 1])).mean(), np.mean(middle[..., 0] - middle[..., 1] > 30)

    detail, _ = detail_and_blueness()
    press(qtbot, window, "P", Qt.KeyboardModifier.NoModifier)
    private_detail, blueness = detail_and_blueness()
    assert private_detail < detail / 5
    assert blueness > 0.2


def test_the_test_alarm_needs_a_name_and_full_screen_keeps_its_keys(qtbot, window):
    press(qtbot, window, Qt.Key.Key_F11, Qt.KeyboardModifier.NoModifier)
    assert window.isFullScreen()
    press(qtbot, window, "T")
    qtbot.waitUntil(lambda: bool(window.banner.rows) and window.siren.soundings == 1)
    (row,) = window.banner.rows.values()
    click(qtbot, row.acknowledge)
    click(qtbot, row.acknowledge)
    qtbot.waitUntil(lambda: "Give your name" in row.details.text())
    qtbot.keyClicks(row.who, "Control")
    click(qtbot, row.acknowledge)
    qtbot.waitUntil(window.banner.isHidden)


def test_a_mistyped_address_keeps_the_dialog_open(qtbot, window):
    press(qtbot, window, "N")
    dialog = visible(window, CameraDialog)
    qtbot.keyClicks(dialog.address, "rstp://j:hunter2@camera.example")
    qtbot.keyClick(dialog.address, Qt.Key.Key_Return)
    assert dialog.isVisible()
    assert "starts with rtsp://" in dialog.note.text()


def test_size_and_opacity_are_remembered(open_window):
    first = open_window()
    first.resize(1100, 590)
    first.dashboard.slider.setValue(25)
    size = first.size()
    first.close()
    second = open_window()
    assert second.height() == size.height()
    assert second.dashboard.slider.value() == 25


def test_help_opens_the_manual_and_its_links_lead_on(qtbot, window):
    press(qtbot, window, Qt.Key.Key_F1, Qt.KeyboardModifier.NoModifier)
    manual = visible(window, QTextBrowser)
    assert "safety manager" in manual.toPlainText()
    manual.setSource(QUrl("first-event.md"))
    assert "Draw a zone" in manual.toPlainText()
