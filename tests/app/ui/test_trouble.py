"""What the window does when a view is hidden, a key is mistyped, or it fails itself."""

import sys

import keyring
import numpy as np
import pytest
from keyring.backends import null

from benchmarks import spoilers
from crowdgauge.history.archive import open_archive
from crowdgauge.history.report import write_report
from crowdgauge.records.log_folder import default_folder
from crowdgauge.ui.alarms.seen_clear import SeenClearForm
from crowdgauge.ui.live.wall import Tile
from crowdgauge.ui.number_field import NumberField
from crowdgauge.ui.setup.camera_dialog import CameraDialog
from crowdgauge.ui.setup.check_dialog import CheckDialog
from crowdgauge_engine.errors import UserError
from tests.rigs.http_camera import http_camera, jpeg
from tests.rigs.operator import PATIENCE_MS, all_text, click, enter, press, shown_count, type_into, visible
from tests.rigs.program import logged_rows


@pytest.fixture
def gate(qtbot, window, crowd_frames, tmp_path):
    """The pictures that an overfull camera sends, to be changed."""
    pictures = list(map(jpeg, crowd_frames))
    with http_camera(pictures) as address:
        zones = "[{ name = 'calm', polygon = [[0.8, 0], [1, 0], [1, 1], [0.8, 1]], capacity = 500 }, "
        zones += "{ name = 'pit', polygon = [[0, 0], [0.6, 0], [0.6, 1], [0, 1]], capacity = 40 }]"
        (tmp_path / "v.toml").write_text(
            "version = 1\nalarms = { dwell_s = 1, clear_s = 2 }\n"
            f"[[camera]]\nname = 'gate'\nsource = '{address}/video'\nzone = {zones}"
        )
        window.sources.open_venue(tmp_path / "v.toml")
        qtbot.waitUntil(lambda: len(window.banner.rows) == 1, timeout=PATIENCE_MS)
        yield pictures


def test_a_hidden_zone_keeps_its_alarm_until_an_operator_vouches_for_it_on_the_record(
    qtbot, window, gate, crowd_frames, tmp_path
):
    gate[:] = [jpeg(spoilers.cloth(each, 0.65, 0)) for each in crowd_frames]
    qtbot.waitUntil(lambda: len(window.banner.rows) == 2, timeout=PATIENCE_MS)
    crowd, sight = window.banner.rows.values()
    assert "Unknown now: view obscured" in crowd.details.text()
    assert "Covered" in sight.details.text()
    assert str(window.dashboard.board.rows[0]).startswith("pit, gate, Unknown, Critical alarm stands")
    assert window.dashboard.counts.count.text() == "Unknown"
    qtbot.waitUntil(sight.is_clear.isVisible)
    click(qtbot, sight.is_clear)
    form = visible(window, SeenClearForm)
    assert form.place.currentText() == "gate › pit"
    type_into(qtbot, form.who, "Control")
    enter(qtbot, form.how, "walked it")
    qtbot.waitUntil(lambda: window.dashboard.board.rows[0].count == "0", timeout=PATIENCE_MS)
    assert str(window.dashboard.board.rows[0]).startswith("pit, gate, Critical, 0, (0–2), easing")
    qtbot.waitUntil(lambda: not window.banner.rows, timeout=PATIENCE_MS)
    with open_archive(default_folder()) as archive:
        write_report(archive, None, tmp_path / "report.html")
    assert "that nothing hid it: walked it" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("method", ["show_view", "_paint_caption"])
def test_a_page_that_fails_shows_no_old_count_and_ends_nothing(qtbot, window, gate, monkeypatch, method):
    secret = "".join(["hun", "ter"])

    def fail(*_):
        raise KeyError(secret)

    monkeypatch.setattr(sys, "excepthook", lambda _kind, error, _trace: window.faults.contain(error))
    with monkeypatch.context() as broken:
        broken.setattr(Tile, method, fail)
        qtbot.waitUntil(window.pages.failed.isVisible)
        assert "has failed (KeyError)" in window.faults.text.text()
        rows = len(logged_rows(default_folder()))
        press(qtbot, window, "T")
        qtbot.waitUntil(lambda: len(window.banner.rows) == 2 and window.banner.isVisible())
        qtbot.waitUntil(lambda: len(logged_rows(default_folder())) > rows)
    shown_count(qtbot, window)
    diagnostics = (default_folder() / "diagnostics.log").read_text()
    assert "in fail" in diagnostics
    assert secret not in diagnostics + all_text(window)
    click(qtbot, window.faults.dismiss)
    assert not window.faults.isVisible()


@pytest.mark.parametrize(
    ("decimals", "typed", "value"),
    [
        (0, "1200", 1200),
        (0, "1.200", 1200),
        (0, "1 200 m", 1200),
        (0, "12.5", "not a whole number"),
        (2, "12,5", 12.5),
        (2, "1,200", "two ways"),
        (2, "-3", "not a number"),
        (2, "50000", "too much"),
    ],
)
@pytest.mark.parametrize("before", [0, 37])
def test_a_click_and_typing_give_that_number_or_say_why_not(qtbot, before, decimals, typed, value):
    qtbot.addWidget(field := NumberField(before, 5000, decimals, "m", "None"))
    field.show()
    type_into(qtbot, field, typed)
    if isinstance(value, str):
        with pytest.raises(UserError, match=value):
            field.value()
    else:
        assert np.isclose(field.value(), value)


def test_the_check_fails_a_password_that_the_keyring_did_not_keep(qtbot, window, rtsp_camera, monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", null.Keyring())
    window.sources.ask_for_camera()
    enter(qtbot, visible(window, CameraDialog).address, rtsp_camera.url())
    shown_count(qtbot, window)
    press(qtbot, window, "K")
    check = visible(window, CheckDialog)
    qtbot.waitUntil(lambda: "the password lasts only until" in all_text(check), timeout=PATIENCE_MS)
    assert check.verdict.text().startswith("Not ready")
