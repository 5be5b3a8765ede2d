import os
import sqlite3
import time
from contextlib import closing
from datetime import datetime

import numpy as np
import pytest

from tests.rigs.program import logged_rows, run, started, wait_for
from tests.rigs.rtsp import PASSWORD_CORE, RtspCamera


def unix_s(row):
    return datetime.fromisoformat(row["time"]).timestamp()


def test_the_log_follows_a_real_crowd_through_a_freeze_a_kill_and_a_restart(mall, mall_stream, tmp_path):
    log = tmp_path / "log"

    def rows_since(moment_s):
        return [row for row in logged_rows(log) if unix_s(row) >= moment_s and row["model"]]

    def counting_since(moment_s):
        return unix_s(wait_for(lambda: [row for row in rows_since(moment_s) if row["status"] == "ok"])[0])

    outages = []
    with RtspCamera(mall_stream) as camera, started("record", camera.url(), "--log", log) as record:
        first_s = counting_since(0)
        time.sleep(21)
        for fail, mend in [(camera.freeze, camera.thaw), (camera.kill, camera.start)]:
            fail()
            failed_s = time.time()
            time.sleep(8)
            mend()
            mended_s = time.time()
            outages.append((failed_s, mended_s, counting_since(mended_s)))
            time.sleep(3)
        record.terminate()
        output = record.communicate(timeout=10)[0]
    assert record.returncode == 0

    rows = rows_since(first_s)
    assert np.diff([unix_s(row) for row in rows]).tolist() == [1] * (len(rows) - 1)
    assert {row["status"] for row in rows if unix_s(row) < outages[0][0]} == {"ok"}
    for failed_s, mended_s, counting_s in outages:
        during = [row for row in rows if failed_s + 4 <= unix_s(row) <= mended_s]
        assert len(during) >= 3
        assert all(row["status"] != "ok" and row["count"] == "" for row in during)
        assert counting_s - mended_s <= 10

    fresh = [row for row in rows if row["status"] == "ok" and float(row["age_s"]) < 1]
    counted = np.array([float(row["count"]) for row in fresh])
    shown = [camera.frame_at(unix_s(row) - float(row["age_s"])) for row in fresh]
    labelled = np.array([len(mall[index].heads_xy) for index in shown])
    assert len(fresh) >= 20
    assert np.abs(counted - labelled).mean() < 0.2 * labelled.mean()
    assert np.corrcoef(counted, labelled)[0, 1] > 0.6

    written = [(str(path), path.is_file() and path.read_bytes()) for path in tmp_path.rglob("*")]
    assert PASSWORD_CORE not in output + str(written)


def test_a_live_camera_is_recorded_in_the_data_folder_and_a_replay_is_not(
    rtsp_camera, crowd_video, data_home
):
    with started("record", rtsp_camera.url(), crowd_video) as record:
        log = data_home / "crowdgauge" / "log"
        wait_for(lambda: sum(row["status"] == "ok" for row in logged_rows(log)) >= 2)
        second = run("record", rtsp_camera.url())
        record.terminate()
        assert record.wait(10) == 0
    assert {row["camera"] for row in logged_rows(log)} == {f"127.0.0.1-{rtsp_camera.port}-stream"}
    assert second.returncode == 1
    assert "Another Crowdgauge is recording" in second.stderr


def test_a_replay_plays_at_its_own_rate_with_zones_and_needs_neither_qt_nor_torch(crowd_video, tmp_path):
    venue = tmp_path / "venue.toml"
    venue.write_text(f"""version = 1
        [[camera]]
        name = "../=hall"
        source = '{crowd_video}'
        [[camera.zone]]
        name = "=left"
        polygon = [[0, 0], [0.5, 0], [0.5, 1], [0, 1]]
        area_m2 = 2
        [[camera.zone]]
        name = "right"
        polygon = [[1, 0], [0.5, 0], [0.5, 1], [1, 1]]
    """)
    result = run(
        "record", venue, "--log", tmp_path / "log", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    )
    assert result.returncode == 0
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "openvino" in imported
    assert not imported & {"PyQt6", "torch"}

    rows = [row for row in logged_rows(tmp_path / "log") if row["status"] == "ok"]
    assert 3 <= len(rows) / 3 <= 5
    whole, left, right = rows[:3]
    assert [row["zone"] for row in rows[:3]] == ["all", "'=left", "right"]
    assert [row["level"] for row in rows[:3]] == ["", "critical", ""]
    assert float(left["count"]) + float(right["count"]) == pytest.approx(float(whole["count"]), abs=0.2)
    assert float(left["density"]) == pytest.approx(float(left["count"]) / 2, abs=0.05)
    with closing(sqlite3.connect(tmp_path / "log" / "record.sqlite")) as record:
        assert record.execute("SELECT DISTINCT camera, origin FROM readings").fetchall() == [
            ("../=hall", "replay")
        ]


def test_a_replay_needs_a_log_folder(crowd_video, data_home):
    result = run("record", crowd_video)
    assert result.returncode == 1
    assert "--log" in result.stderr
    assert not data_home.exists()


def test_a_file_that_is_no_video_fails_by_name(tmp_path):
    (tmp_path / "notes.mp4").write_text("not a film")
    result = run("record", tmp_path / "notes.mp4", "--log", tmp_path / "log")
    assert result.returncode == 1
    assert "notes.mp4: not a video" in result.stderr


def test_a_wrong_password_is_logged_as_offline_until_the_duration_is_over(rtsp_camera, tmp_path):
    result = run("record", rtsp_camera.url("hunter3"), "--log", tmp_path, "--duration", 4)
    assert result.returncode == 0
    assert "refused the user name or password" in result.stderr
    assert PASSWORD_CORE not in result.stderr
    assert [(row["status"], row["count"]) for row in logged_rows(tmp_path)][-1] == ("offline", "")
