import av
import pytest
from PyQt6.QtCore import QPointF, Qt

from crowdgauge.ui.setup.alarm_settings import AlarmSettingsForm
from tests.rigs.operator import (
    PATIENCE_MS,
    choose,
    choose_path,
    click,
    enter,
    on_picture,
    shown_count,
    type_into,
    visible,
)
from tests.rigs.program import crowded_venue, recorded
from tests.rigs.video import write_video


def test_the_whole_job_from_a_file_to_the_clip_and_the_report(qtbot, window, crowd_frames, tmp_path):
    def says(text):
        qtbot.waitUntil(lambda: text in page.note.text(), timeout=3 * PATIENCE_MS)

    def is_at(seconds):
        qtbot.waitUntil(
            lambda: page.player.time_s - start_s == pytest.approx(seconds, abs=0.3), timeout=PATIENCE_MS
        )

    choose(window, "Analyse a recording…")
    choose_path(qtbot, window, write_video(tmp_path / "export.mp4", crowd_frames * 5))
    qtbot.waitUntil(
        lambda: window.pages.review.isVisible() and window.pages.review.player.frame_bgr is not None,
        timeout=PATIENCE_MS,
    )
    page = window.pages.review
    says("Type the start")
    click(qtbot, page.analyse)
    says("is a time such as")
    type_into(qtbot, page.start, "2027-03-01 19:30")
    click(qtbot, page.draw)
    editor = page.editor
    click(qtbot, editor.tools["zones"])
    for corner in [(0.1, 0.2), (0.9, 0.2), (0.9, 0.9), (0.1, 0.9), (0.1, 0.2)]:
        click(qtbot, editor.canvas, on_picture(editor.canvas, corner))
    enter(qtbot, editor.zone_form.capacity, 50)
    click(qtbot, editor.save)
    click(qtbot, page.analyse)
    says("The record is in")
    qtbot.waitUntil(lambda: page.alarms.topLevelItemCount() == 1)
    start_s = page.timeline.marked.getRegion()[0]
    click(qtbot, page.alarms.viewport(), page.alarms.visualItemRect(page.alarms.topLevelItem(0)).center())
    is_at(5)
    click(qtbot, page.steps[1])
    is_at(6)
    click(qtbot, page.marks[1])
    plot = page.timeline.widget
    click(
        qtbot, plot.viewport(), plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(start_s + 3, 20)))
    )
    is_at(3)
    click(qtbot, page.marks[0])
    click(qtbot, page.play)
    qtbot.waitUntil(lambda: page.player.time_s > start_s + 4, timeout=PATIENCE_MS)
    click(qtbot, page.play)
    window.grab().save(str(tmp_path / "review.png"))
    click(qtbot, page.clip)
    choose_path(qtbot, window, tmp_path / "clip.mp4")
    says("clip.mp4")
    with av.open(str(tmp_path / "clip.mp4")) as clip:
        assert clip.duration / av.time_base == pytest.approx(3, abs=0.6)
    type_into(qtbot, page.writing.event, "Spring fair")
    qtbot.waitUntil(page.writing.report.isEnabled)
    click(qtbot, page.writing.report)
    choose_path(qtbot, window, tmp_path / "report.pdf")
    says("report.pdf")
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


def test_a_limit_in_alarm_needs_a_name_history_follows_and_the_plot_survives_a_restart(
    qtbot, open_window, rtsp_camera, tmp_path, data_home
):
    window, log = open_window(), data_home / "crowdgauge" / "log"
    window.sources.open_venue(
        path := crowded_venue(tmp_path / "v.toml", rtsp_camera.url(), "pictures = { privacy = true }")
    )
    qtbot.waitUntil(lambda: bool(window.banner.rows), timeout=PATIENCE_MS)
    choose(window, "Alarm settings…")
    form = visible(window, AlarmSettingsForm)
    type_into(qtbot, form.times["clear_s"], 2)
    click(qtbot, form.confirm)
    assert "give your name" in form.note.text()
    type_into(qtbot, form.who, "Control")
    qtbot.keyClick(form.who, Qt.Key.Key_Return)
    qtbot.waitUntil(
        lambda: "by Control, during its alarm" in str(recorded(log, "SELECT text FROM settings")),
        timeout=PATIENCE_MS,
    )
    choose(window, "History")
    history = window.pages.history
    qtbot.waitUntil(lambda: history.alarms.topLevelItemCount() > 0, timeout=PATIENCE_MS)
    end_s = history.loaded.span.end_s
    qtbot.waitUntil(lambda: history.loaded.span.end_s > end_s, timeout=PATIENCE_MS)
    click(
        qtbot,
        history.alarms.viewport(),
        history.alarms.visualItemRect(history.alarms.topLevelItem(0)).center(),
    )
    assert history.pictures.count() == 2

    window = open_window()
    window.sources.open_venue(path)
    shown_count(qtbot, window)
    qtbot.waitUntil(lambda: window.dashboard.plot.curves[0].xData[0] < end_s, timeout=PATIENCE_MS)
