from dataclasses import replace

import numpy as np
import pytest
from PyQt6.QtCore import QPoint, QPointF, Qt
from PyQt6.QtGui import QWheelEvent

from crowdgauge.counting import collecting
from crowdgauge.ui.teach import lesson
from crowdgauge.ui.teach import page as teach_page
from crowdgauge.ui.teach.job import Job
from crowdgauge.venue.loading import load_venue, venue_from
from crowdgauge_training.labels import find_sets
from tests.rigs.altered import altered
from tests.rigs.operator import CTRL, PATIENCE_MS, click, drag, press, shown_count


def test_a_technician_collects_labels_tunes_assigns_and_goes_back(
    qtbot, qapp, window, rtsp_camera, tmp_path, monkeypatch
):
    monkeypatch.setattr(collecting, "_LOOK_EVERY_S", 0.13)
    shortened = {"finetune": ("--steps", 2, "--scale", 0.5)}
    monkeypatch.setattr(lesson, "Job", lambda *given: Job(*given, *shortened.get(given[1], ())))
    venue = tmp_path / "hall.toml"
    venue.write_text(
        f"version = 1\n[[camera]]\nname = 'Hall'\nsource = '{rtsp_camera.url()}'\nscale = 0.75\n"
    )
    window.sources.open_venue(venue)
    shown_count(qtbot, window)
    press(qtbot, window, "U")
    page, counts = window.pages.teaching, window.dashboard.counts
    buttons, labeller, canvas = page.buttons, page.labeller, page.labeller.canvas
    qtbot.waitUntil(lambda: page.isVisible() and labeller.store is not None)

    click(qtbot, buttons["From the camera"])
    qtbot.waitUntil(lambda: len(page.collector.picker) >= 9, timeout=PATIENCE_MS)
    click(qtbot, buttons["From the camera"])
    qtbot.waitUntil(lambda: labeller.ready, timeout=PATIENCE_MS)

    proposed_xy, first = canvas.heads_xy, labeller.image
    assert len(proposed_xy) > 50

    def on_screen(x, y):
        return canvas.to_screen.map(QPointF(x, y)).toPoint()

    keys = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False)
    at, scale = QPointF(on_screen(100, 320)), canvas.to_screen.m11()
    qapp.sendEvent(canvas, QWheelEvent(at, at, QPoint(), QPoint(0, 480), *keys))
    assert canvas.to_screen.m11() > 2 * scale
    click(qtbot, canvas, on_screen(100, 320))
    drag(qtbot, canvas, on_screen(100, 320), on_screen(120, 330))
    assert canvas.heads_xy[-1] == pytest.approx((120, 330), abs=1)
    qtbot.mouseClick(canvas, Qt.MouseButton.RightButton, pos=on_screen(120, 330))
    np.testing.assert_array_equal(canvas.heads_xy, proposed_xy)
    qtbot.keyClick(canvas, "Z", CTRL)
    assert find_sets(page.lesson.folder) == []
    for confirmed in range(1, len(labeller.store.images) + 1):
        qtbot.waitUntil(lambda: labeller.ready, timeout=PATIENCE_MS)
        qtbot.keyClick(canvas, Qt.Key.Key_Return)
        assert len(find_sets(page.lesson.folder)[0].images) == confirmed
    assert len(labeller.store.confirmed[first]) == len(proposed_xy) + 1

    assert "unverified" in counts.unit.text()
    click(qtbot, buttons["Measure"])
    qtbot.waitUntil(lambda: "Correct the proposed points" in page.note.text(), timeout=90_000)
    click(qtbot, buttons["Label"])
    for _ in labeller.store.images:
        qtbot.keyClick(canvas, Qt.Key.Key_Right)
        qtbot.waitUntil(lambda: labeller.ready)
        click(qtbot, canvas, on_screen(500, 330))
    click(qtbot, buttons["Measure"])
    qtbot.waitUntil(lambda: "typically" in counts.unit.text(), timeout=90_000)
    measured = counts.unit.text()

    click(qtbot, buttons["Fine-tune"])
    click(qtbot, buttons["Cancel"])
    qtbot.waitUntil(lambda: "Cancelled" in page.note.text())
    click(qtbot, buttons["Fine-tune"])
    qtbot.waitUntil(lambda: page.lesson.job is None, timeout=200_000)
    assert "ecommended" in page.result.headline.text(), page.note.text()
    assert (len(page.result.losses), page.result.worst.topLevelItemCount()) == (1, 3)
    assert window.dashboard.current.readings[0].count is not None

    click(qtbot, buttons["Use the new model"])
    qtbot.waitUntil(
        lambda: window.status.engine.text().startswith("Hall 20") and "unverified" in counts.unit.text(),
        timeout=PATIENCE_MS,
    )
    assert "Confirm at least 5 frames" in page.note.text()
    (camera,) = load_venue(venue).cameras
    assert (camera.model.endswith(".cgmodel"), camera.scale, camera.accuracy) == (True, None, None)

    click(qtbot, buttons["Go back"])
    qtbot.waitUntil(
        lambda: window.status.engine.text().startswith("haf-lite") and counts.unit.text() == measured
    )
    (camera,) = load_venue(venue).cameras
    assert (camera.model, camera.scale) == (None, 0.75)

    window.venue.change_camera(camera.changed(scale=1), "Hall")
    qtbot.waitUntil(lambda: "unverified" in counts.unit.text())
    window.venue.change_camera(camera.with_model(str(tmp_path / "lost.cgmodel"), None), "Hall")
    qtbot.waitUntil(
        lambda: counts.count.text() == "Unknown" and "lost.cgmodel" in window.dashboard.current.unknown.reason
    )
    click(qtbot, buttons["Close"])
    qtbot.waitUntil(window.dashboard.isVisible)


def test_where_the_models_disagree_one_click_teaches_the_camera_and_it_stays_unverified(
    qtbot, open_window, counter, rtsp_camera, monkeypatch
):
    monkeypatch.setattr(collecting, "_LOOK_EVERY_S", 0.13)
    monkeypatch.setattr(teach_page, "COLLECTING_S", 2)
    monkeypatch.setattr(lesson, "Job", lambda *given: Job(*given, "--steps", 2, "--scale", 0.5))
    window = open_window(altered(replace(counter, model="auto"), 0.3))
    window.venue.open(venue_from([rtsp_camera.url()]))
    counts = window.dashboard.counts
    assert shown_count(qtbot, window) > 120
    assert counts.opinion.text().startswith("haf-dino counts it: it saw")
    click(qtbot, counts.teach)
    page = window.pages.teaching
    qtbot.waitUntil(lambda: page.lesson.verdict is not None, timeout=200_000)
    assert "difference from haf-dino" in page.result.headline.text()
    click(qtbot, page.buttons["Use the new model"])
    assert "stays unverified. Two models can agree" in page.note.text()
    qtbot.waitUntil(lambda: window.status.engine.text().startswith("127.0.0.1"), timeout=PATIENCE_MS)
    assert window.venue.venue.cameras[0].accuracy is None
