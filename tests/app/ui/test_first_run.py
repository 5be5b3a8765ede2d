from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QPushButton

from crowdgauge.ui.alarms.correction import CorrectionForm
from crowdgauge.ui.setup.camera_dialog import CameraDialog
from crowdgauge.ui.setup.group_form import OccupancyForm
from tests.rigs.mailbox import mailbox
from tests.rigs.operator import PATIENCE_MS, choose, click, enter, on_picture, shown_count, type_into, visible
from tests.rigs.program import crowded_venue
from tests.rigs.receiver import receiver


def test_from_an_empty_home_to_a_phone_through_an_escalation_a_dead_receiver_and_a_restart(
    qtbot, open_window, rtsp_camera
):
    def until(condition):
        qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def step(text):
        until(lambda: window.guide.go.text() == text)
        click(qtbot, window.guide.go)

    window, answers = open_window(), []
    click(qtbot, window.welcome.findChildren(QPushButton)[0])
    step("Add a camera")
    dialog = visible(window, CameraDialog)
    type_into(qtbot, dialog.name, "gate")
    enter(qtbot, dialog.address, rtsp_camera.url())
    shown_count(qtbot, window)
    step("Draw a zone")
    editor = window.pages.editor
    until(lambda: editor.isVisible() and editor.canvas.frame_bgr is not None)
    click(qtbot, editor.tools["zones"])
    for corner in [(0.1, 0.2), (0.9, 0.2), (0.9, 0.9), (0.1, 0.9), (0.1, 0.2)]:
        click(qtbot, editor.canvas, on_picture(editor.canvas, corner))
    enter(qtbot, editor.zone_form.capacity, 20)
    click(qtbot, editor.save)
    with receiver(answers) as stewards, mailbox() as (address, mails):
        step("Add a phone")
        phones = window.pages.settings.sections["Phones and email"]
        until(phones.isVisible)
        type_into(qtbot, phones.fields["Name"], "Stewards")
        type_into(qtbot, phones.fields["Address"], stewards.url.replace("http", "json"))
        click(qtbot, phones.test)
        until(lambda: "took a test message" in phones.note.text())
        answers += [503] * 99
        click(qtbot, phones.save)
        qtbot.keyClick(phones.which, Qt.Key.Key_Down)
        type_into(qtbot, phones.fields["Name"], "Chief")
        type_into(qtbot, phones.fields["Address"], address)
        type_into(qtbot, phones.fields["Once unanswered for"], 2)
        click(qtbot, phones.save)
        step("Try an alarm")
        until(
            lambda: (
                {"Test alarm", "Unanswered: Critical: gate › Zone 1"} <= {each["subject"] for each in mails}
            )
        )
        until(lambda: "not reaching Stewards" in window.status.problems.text())
        path = window.venue.file.path
        assert not any(each in path.read_text() for each in ("json:", "mailto"))
        window = open_window()
        answers.clear()
        window.sources.open_venue(path)
        until(lambda: any(each["title"].endswith("Critical: gate › Zone 1") for each in stewards.taken))
        assert sum("Unanswered: Critical" in each["subject"] for each in mails) == 1


def test_a_door_is_drawn_counted_and_corrected_and_no_alarm_moves_the_picture(
    qtbot, window, rtsp_camera, tmp_path
):
    window.sources.open_venue(crowded_venue(tmp_path / "v.toml", rtsp_camera.url()))
    choose(window, "Test alarm")
    shown_count(qtbot, window)
    choose(window, "Zones and calibration")
    editor = window.pages.editor
    qtbot.waitUntil(lambda: editor.isVisible() and editor.canvas.frame_bgr is not None)
    qtbot.wait(100)
    picture = editor.canvas.picture
    click(qtbot, editor.tools["lines"])
    for end in [(0.8, 0.4), (0.2, 0.4)]:
        click(qtbot, editor.canvas, on_picture(editor.canvas, end))
    enter(qtbot, editor.line_form.name, "door")
    click(qtbot, editor.line_form.flip)
    qtbot.waitUntil(lambda: "2 alarms" in window.banner.position.text(), timeout=PATIENCE_MS)
    qtbot.wait(100)
    assert (editor.canvas.picture, len(window.banner.rows)) == (picture, 1)
    click(qtbot, editor.save)
    ((start, end),) = (each.points for each in window.venue.venue.cameras[0].lines)
    assert start[0] < end[0]
    choose(window, "People inside…")
    form = visible(window, OccupancyForm)
    type_into(qtbot, form.name, "Hall")
    form.items[0].setCheckState(Qt.CheckState.Checked)
    click(qtbot, form.confirm)
    qtbot.waitUntil(window.menus.correct.isEnabled)
    choose(window, "Correct the people inside…")
    form = visible(window, CorrectionForm)
    type_into(qtbot, form.people, 800)
    enter(qtbot, form.who, "Control")
    qtbot.waitUntil(
        lambda: any(
            each.title == "Hall" and each.count[:2] in ("79", "80") for each in window.dashboard.board.rows
        ),
        timeout=PATIENCE_MS,
    )
