import re
import time

import pytest
from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtWidgets import QApplication, QMessageBox, QPushButton

from crowdgauge.alarms.events import Change
from crowdgauge.alarms.kinds import Kind
from crowdgauge.history.archive import open_archive
from crowdgauge.history.incidents import incidents
from crowdgauge.readings import Level
from crowdgauge.ui.alarms.shelving import ShelveForm
from crowdgauge.ui.preferences import Preferences
from crowdgauge.ui.setup.alarm_settings import AlarmSettingsForm
from crowdgauge.ui.setup.camera_dialog import CameraDialog
from crowdgauge.ui.setup.check_dialog import CheckDialog
from crowdgauge.ui.setup.group_form import GroupForm
from crowdgauge.venue.demo import floor_outline
from crowdgauge.venue.loading import load_venue
from crowdgauge_training.simulation.drill import DRILL
from crowdgauge_training.simulation.pinhole import PinholeCamera
from tests.rigs.operator import (
    PATIENCE_MS,
    all_text,
    choose,
    choose_path,
    click,
    drag,
    enter,
    on_picture,
    press,
    shown_count,
    type_into,
    visible,
)
from tests.rigs.program import logged_rows, table
from tests.rigs.rtsp import PASSWORD, PASSWORD_CORE, USER


def open_editor(qtbot, window):
    press(qtbot, window, "E")
    qtbot.waitUntil(
        lambda: window.pages.editor.isVisible() and window.pages.editor.canvas.frame_bgr is not None
    )
    return window.pages.editor


def draw(qtbot, editor, tool, corners):
    click(qtbot, editor.tools[tool])
    for corner in corners if tool == "calibration" else (*corners, corners[0]):
        click(qtbot, editor.canvas, on_picture(editor.canvas, corner))


def test_the_whole_job_from_a_new_camera_to_an_alarm_survives_a_restart(
    qtbot, open_window, rtsp_camera, tmp_path, passwords
):
    window = open_window()
    press(qtbot, window, "N")
    dialog = visible(window, CameraDialog)
    type_into(qtbot, dialog.address, f"rtsp://127.0.0.1:{rtsp_camera.port}/stream")
    type_into(qtbot, dialog.user, USER)
    type_into(qtbot, dialog.name, "Stage")
    for password, answer in (("wrong", "refused the user name or password"), (PASSWORD, "It works: 640×360")):
        type_into(qtbot, dialog.password, password)
        click(qtbot, dialog.test)
        qtbot.waitUntil(lambda answer=answer: answer in dialog.note.text(), timeout=PATIENCE_MS)
    click(qtbot, dialog.confirm)
    shown_count(qtbot, window)

    editor = open_editor(qtbot, window)
    draw(qtbot, editor, "calibration", floor_outline(PinholeCamera(), 4, 2.4, 8.4))
    form = editor.calibration_form
    for width_m, length_m in ((4, 12), (8, 6)):
        assert editor.drawing.camera.calibration is None
        for key, value in {"width_m": width_m, "length_m": length_m, "camera_height_m": 8}.items():
            enter(qtbot, form.fields[key], value)
        click(qtbot, form.apply)
    draw(qtbot, editor, "zones", floor_outline(PinholeCamera(), 3, 0.1, 3.1))
    assert float(editor.zone_form.area.placeholderText().split()[0]) == pytest.approx(18, rel=0.05)
    enter(qtbot, editor.zone_form.name, "Barrier")
    limits = editor.zone_form.limits.choice
    qtbot.keyClick(limits, Qt.Key.Key_Down)
    assert limits.currentText() == "walkway: 1 / 2 / 3"
    click(qtbot, editor.save)

    qtbot.waitUntil(lambda: bool(window.banner.rows), timeout=PATIENCE_MS)
    (row,) = window.banner.rows.values()
    assert (row.headline.accessibleName(), row.place.text()) == ("Critical", "Stage › Barrier")
    assert QApplication.activeModalWidget() is None
    qtbot.waitUntil(lambda: window.siren.soundings == 1)
    click(qtbot, row.acknowledge)
    type_into(qtbot, row.who, "Control")
    enter(qtbot, row.note, "<b>Gate 2</b> opened")
    qtbot.waitUntil(lambda: "acknowledged by Control" in row.details.text())
    before = window.venue.venue.cameras[0]
    press(qtbot, window, "Q")
    assert window.isVisible()
    visible(window, QMessageBox).button(QMessageBox.StandardButton.Yes).click()
    assert not window.isVisible()

    window = open_window()
    window.sources.open_venue(Preferences().last_venue)
    shown_count(qtbot, window)
    (camera,) = window.venue.venue.cameras
    assert (camera.name, camera.zones, camera.calibration) == ("Stage", before.zones, before.calibration)
    assert camera.landmarks
    (row,) = window.banner.rows.values()
    qtbot.waitUntil(
        lambda: bool(
            re.match(
                r"\d+ people, .*per m²( at the peak)?, limit 3 .*acknowledged by Control", row.details.text()
            )
        )
    )
    assert window.siren.soundings == 0
    press(qtbot, window, "2")
    history = window.pages.history
    qtbot.waitUntil(lambda: history.alarms.topLevelItemCount() == 1)
    assert [history.alarms.topLevelItem(0).text(k) for k in (1, 3, 4)] == [
        "Critical",
        "not ended",
        "Control: <b>Gate 2</b> opened",
    ]
    assert list(history.plot.alarms.opts["x0"]) == [row.alarm.raised_s]
    history.writing.menu.actions()[0].trigger()
    choose_path(qtbot, window, tmp_path / "export.csv")
    qtbot.waitUntil((tmp_path / "export.csv").exists)
    assert "critical" in {
        row["level"] for row in table((tmp_path / "export.csv").read_text("utf-8-sig")) if row["peak_density"]
    }

    press(qtbot, window, "K")
    check = visible(window, CheckDialog)
    qtbot.waitUntil(lambda: "Calibrated, 8 m above the floor." in all_text(check), timeout=PATIENCE_MS)
    assert list(passwords.values()) == [PASSWORD]
    assert not any(
        PASSWORD_CORE.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()
    )


def test_the_drills_surge_is_one_alarm_that_escalates_and_the_report_shows_it_and_the_blind_period(
    qtbot, window, tmp_path, data_home
):
    (button,) = [each for each in window.welcome.findChildren(QPushButton) if "demo" in each.text()]
    click(qtbot, button)
    start_s, stage = time.monotonic(), DRILL["Main stage"]
    window.dashboard.choose("Main stage")
    truth = stage.venue()
    for _ in range(4):
        shown = shown_count(qtbot, window)
        heads_xy = truth.heads_xy(time.monotonic() - start_s + stage.head_start_s)
        assert shown == pytest.approx(len(heads_xy), rel=0.15)
        qtbot.wait(700)
    qtbot.waitUntil(lambda: window.status.recording.text() == "Not recorded")
    log = tmp_path / "drill"
    log.mkdir()
    press(qtbot, window, "L")
    choose_path(qtbot, window, log)
    qtbot.waitUntil(
        lambda: any(row.alarm.level is Level.CRITICAL for row in window.banner.rows.values()), timeout=60_000
    )
    assert (window.dashboard.board.rows[0].title, window.dashboard.board.rows[0].trend) == (
        "Barrier",
        "↑ rising",
    )
    qtbot.wait(1500)

    with open_archive(log) as archive:
        found = incidents(archive.events(), archive.span, archive.places())
        query = "SELECT min(unix_s - age_s) FROM readings WHERE zone = 'Barrier' AND level = ?"
        crossed_s = [
            archive.record.execute(query, (level,)).fetchone()[0] for level in ("warning", "critical")
        ]
    (surge,) = [each for each in found if each.subject.kind is Kind.CROWD]
    assert [(each.change, each.level) for each in surge.events] == [
        (Change.RAISED, Level.WARNING),
        (Change.ESCALATED, Level.CRITICAL),
    ]
    # The record is a sample of each second, so it can show a crossing a second late.
    assert all(
        5 - 1.5 <= event.unix_s - level_s <= 5 + 5
        for event, level_s in zip(surge.events, crossed_s, strict=True)
    )
    assert [each.subject.place.name for each in found if each.subject.kind is Kind.SIGHT] == ["North gate"]

    press(qtbot, window, "R")
    qtbot.waitUntil(lambda: window.pages.history.loaded is not None)
    click(qtbot, window.pages.history.writing.report)
    choose_path(qtbot, window, tmp_path / "drill.html")
    qtbot.waitUntil((tmp_path / "drill.html").exists)
    report = " ".join(re.sub(r"<[^>]+>", " ", (tmp_path / "drill.html").read_text()).split())
    assert re.search(r"Critical Main stage › Barrier .* raised as warning.* escalated to critical", report)
    assert re.search(r"Blind periods From.* \d\d s North gate, Outside › total offline", report)
    assert "not live: simulated" in report
    assert {"all", "Barrier", "Arena", "total"} <= {row["zone"] for row in logged_rows(log)}
    assert not data_home.exists()


@pytest.fixture
def hall(qtbot, window, rtsp_camera, tmp_path):
    path = tmp_path / "hall.toml"
    path.write_text(
        "version = 1\n[alarms]\ndwell_s = 1\n\n# By the stairs\n[[camera]]\nname = 'Hall'\nsource = "
        f"'{rtsp_camera.url()}'\n"
    )
    window.sources.open_venue(path)
    shown_count(qtbot, window)
    return path


def test_outlines_are_drawn_dragged_undone_and_refused_where_they_are_entered(qtbot, window, hall):
    whole = shown_count(qtbot, window)
    editor = open_editor(qtbot, window)
    canvas, square = editor.canvas, ((0.1, 0.1), (0.4, 0.1), (0.4, 0.9), (0.1, 0.9))
    draw(qtbot, editor, "zones", [square[k] for k in (0, 2, 1, 3)])
    assert "crosses itself" in editor.hint.text()
    click(qtbot, editor.tools["zones"])
    for _ in range(2):
        draw(qtbot, editor, "zones", square)
    enter(qtbot, editor.zone_form.name, "zone 1")
    assert "Two zones are named" in editor.hint.text()
    click(qtbot, editor.save)
    assert window.pages.editor is editor
    click(qtbot, editor.delete)

    click(qtbot, canvas, on_picture(canvas, (0.2, 0.5)))
    drawn = editor.drawing.camera.zones[0].polygon
    drag(qtbot, canvas, on_picture(canvas, square[1]), on_picture(canvas, (0.45, 0.05)))
    assert editor.drawing.camera.zones[0].polygon[1] == pytest.approx((0.45, 0.05), abs=0.005)
    click(qtbot, editor.undo)
    assert editor.drawing.camera.zones[0].polygon == drawn
    click(qtbot, editor.redo)
    qtbot.mouseDClick(canvas, Qt.MouseButton.LeftButton, pos=on_picture(canvas, (0.1, 0.5)))
    assert len(editor.drawing.camera.zones[0].polygon) == 5
    qtbot.mouseClick(canvas, Qt.MouseButton.RightButton, pos=on_picture(canvas, (0.1, 0.5)) + QPoint(2, 2))
    assert len(editor.drawing.camera.zones[0].polygon) == 4

    for _ in range(2):
        qtbot.keyClick(editor.zone_form.limits.choice, Qt.Key.Key_Down)
    enter(qtbot, editor.zone_form.limits.steps[0], 9)
    assert "must rise" in editor.hint.text()
    enter(qtbot, editor.zone_form.limits.steps[0], 0.5)
    draw(qtbot, editor, "masks", ((0.5, 0), (1, 0), (1, 1), (0.5, 1)))
    click(qtbot, editor.save)
    qtbot.waitUntil(lambda: shown_count(qtbot, window) < 0.7 * whole)
    (camera,) = load_venue(hall).cameras
    assert (camera.zones[0].limits, len(camera.masks)) == ((0.5, 2, 3), 1)
    assert "# By the stairs\n[[camera]]" in hall.read_text()


def test_settings_groups_and_shelving_are_set_with_the_mouse(qtbot, window, hall, rtsp_camera):
    choose(window, "Alarm settings…")
    form = visible(window, AlarmSettingsForm)
    click(qtbot, form.tabs.tabBar(), form.tabs.tabBar().tabRect(1).center())
    for value, saved in ((9, False), (2.5, True)):
        form.tabs.setFocus()
        type_into(qtbot, form.presets["standing"][0], value)
        click(qtbot, form.confirm)
        assert ("standing = [2.5, 4.0, 5.0]" in hall.read_text()) == saved
    choose(window, "Groups of zones…")
    form = visible(window, GroupForm)
    type_into(qtbot, form.name, "Inside")
    click(
        qtbot, form.members.viewport(), form.members.visualItemRect(form.items[0]).topLeft() + QPoint(12, 12)
    )
    for typed in ("12x", "1,200"):
        form.name.setFocus()
        type_into(qtbot, form.capacity, typed)
        click(qtbot, form.confirm)
        assert typed != "12x" or "“12x” is not a whole number" in form.note.text()
    (group,) = load_venue(hall).groups
    assert (group.zones, group.capacity) == ((("Hall", "all"),), 1200)

    choose(window, "Edit camera…")
    dialog = visible(window, CameraDialog)
    assert PASSWORD_CORE not in dialog.address.text()
    enter(qtbot, dialog.name, "inside")
    assert "are named" in dialog.note.text()
    enter(qtbot, dialog.name, "Foyer")
    assert load_venue(hall).groups[0].zones == (("Foyer", "all"),)
    qtbot.waitUntil(lambda: window.dashboard.counts.name.text() == "Foyer")
    assert window.dashboard.counts.count.text().isdecimal()

    rtsp_camera.kill()
    qtbot.waitUntil(lambda: bool(window.banner.rows), timeout=PATIENCE_MS)
    (row,) = window.banner.rows.values()
    assert row.headline.accessibleName() == "Lost sight"
    click(qtbot, row.shelve)
    enter(qtbot, visible(window, ShelveForm).who, "Control")
    qtbot.waitUntil(
        lambda: not window.banner.rows and "Shelved: lost sight at Foyer until" in all_text(window.banner)
    )


def test_a_second_channel_with_no_password_typed_keeps_the_recorders_own(qtbot, window, passwords):
    for address, user in (("rtsp://admin:hunter2@127.0.0.1:9/1", "admin"), ("rtsp://127.0.0.1:9/2", "admin")):
        window.sources.ask_for_camera()
        dialog = visible(window, CameraDialog)
        type_into(qtbot, dialog.user, user)
        enter(qtbot, dialog.address, address)
        assert passwords == {"admin@127.0.0.1:9": "hunter2"}
    assert len(load_venue(window.venue.file.path).cameras) == 2
