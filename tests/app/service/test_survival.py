"""`crowdgauge record`, through what weeks of running bring."""

import random
import subprocess
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest

from crowdgauge.history.archive import open_archive
from crowdgauge.history.summary import NOT_RECORDED, summarise
from crowdgauge.readings import Place
from tests.rigs.program import crowded_venue, logged_rows, recorded, run, started, wait_for
from tests.rigs.receiver import receiver
from tests.rigs.set_clock import SettableClock

BARRIER = "FROM readings WHERE zone = 'barrier'"
CROWD_CHANGES = "SELECT change FROM alarm_events WHERE kind = 'crowd'"


def counted(log):
    return len(recorded(log, f"SELECT id {BARRIER} AND status = 'ok'"))


def count_on(log, seconds):
    before = counted(log)
    wait_for(lambda: counted(log) >= before + seconds)


def assert_that_the_log_is_the_record(log):
    rows = logged_rows(log)
    assert all(None not in row and row["model"] == "haf-lite" for row in rows)
    assert sorted((row["time"], row["zone"]) for row in rows) == sorted(
        recorded(log, "SELECT time, zone FROM readings")
    )


def test_kill_9_costs_at_most_two_seconds_and_no_alarm(rtsp_camera, tmp_path):
    log, rng, kills_s = tmp_path / "log", random.Random(9), []
    answers = [503] * 999
    with receiver(answers) as hook:
        venue = crowded_venue(tmp_path / "v.toml", rtsp_camera.url(), f'webhook = [{{ url = "{hook.url}" }}]')
        # Rows are written just after a whole second, so half of the kills aim there.
        for moment_s in (rng.uniform(0, 0.004), rng.random(), rng.uniform(0.004, 0.02), rng.random()):
            with started("record", venue, "--log", log):
                count_on(log, 1)
                wait_for(lambda: recorded(log, CROWD_CHANGES))
                time.sleep((moment_s - time.time()) % 1)
                kills_s.append(time.time())
            assert recorded(log, "PRAGMA integrity_check") == [("ok",)]
            assert kills_s[-1] - recorded(log, f"SELECT max(unix_s) {BARRIER}")[0][0] <= 2
            assert all(path.read_bytes().endswith(b"\n") for path in log.glob("counts/*/*"))
        rtsp_camera.kill()
        answers.clear()
        time.sleep(2)
        assert run("record", venue, "--log", log, "--duration", 2).returncode == 0
    assert [each["level"] for each in hook.taken if each["kind"] == "crowd"] == ["critical"]
    assert recorded(log, CROWD_CHANGES) == [("raised",)]
    assert_that_the_log_is_the_record(log)
    assert len(set(seconds := recorded(log, f"SELECT unix_s {BARRIER}"))) == len(seconds)
    with open_archive(log) as archive:
        last = summarise(archive, Place("gate", "barrier"), archive.span).blind[-1]
    assert (last.span.start_s <= kills_s[-1] + 1, NOT_RECORDED in last.causes) == (True, True)
    run("report", log, "--out", tmp_path / "report.html")
    assert NOT_RECORDED in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("full_from_the_start", [False, True])
def test_on_a_full_disk_alarms_go_on_and_the_log_catches_up(rtsp_camera, tmp_path, full_from_the_start):
    if subprocess.run(["unshare", "--map-root-user", "--mount", "true"]).returncode:
        pytest.skip("this machine lets no test mount a small disk of its own")
    (disk := tmp_path / "disk").mkdir()
    fill = f'head -c {5_000_000 * full_from_the_start} /dev/zero >"$0/filler"'
    script = f'mount -t tmpfs -o size=4m small "$0" || exit; {fill}; exec "$@"'
    with receiver() as hook:
        venue = crowded_venue(tmp_path / "v.toml", rtsp_camera.url(), f'webhook = [{{ url = "{hook.url}" }}]')
        mounted = ("unshare", "--map-root-user", "--mount", "sh", "-c", script, disk)
        with started("record", venue, "--log", disk / "log", under=mounted) as node:
            inside = Path(f"/proc/{node.pid}/root{disk}")
            wait_for(lambda: any(each["level"] == "critical" for each in hook.taken))
            with suppress(OSError):
                (inside / "filler").write_bytes(bytes(5_000_000))
            full_s = time.time()
            time.sleep(3)
            rtsp_camera.kill()
            wait_for(lambda: hook.taken[-1]["kind"] == "sight")
            assert any((each["kind"], each["camera"]) == ("fault", "Disk") for each in hook.taken)
            assert not any(row["status"] == "offline" for row in logged_rows(inside / "log"))
            (inside / "filler").unlink()
            wait_for(lambda: any(row["status"] == "offline" for row in logged_rows(inside / "log")))
            rows = [row for row in logged_rows(inside / "log") if row["zone"] == "barrier"]
            node.terminate()
            output = node.communicate(timeout=10)[0]
    assert node.returncode == 0
    assert "Recording again" in output
    assert "Traceback" not in output
    seconds = [datetime.fromisoformat(row["time"]).timestamp() for row in rows]
    assert set(np.diff(seconds)) == {1}
    assert seconds[0] < full_s < seconds[-1] - 3


def test_a_clock_that_is_set_either_way_costs_no_count_and_is_in_the_report(rtsp_camera, tmp_path):
    log, clock = tmp_path / "log", SettableClock(tmp_path)
    with started(
        "record", crowded_venue(tmp_path / "v.toml", rtsp_camera.url()), "--log", log, env=clock.env
    ) as node:
        for ahead_s in (0, -2 * 86400, 3600, 3597):
            clock.set(ahead_s)
            count_on(log, 3)
        node.terminate()
        assert node.wait(10) == 0
    statuses = [status for (status,) in recorded(log, f"SELECT status {BARRIER} ORDER BY id")]
    assert set(statuses[statuses.index("ok") :]) == {"ok"}
    assert recorded(log, CROWD_CHANGES) == [("raised",)]
    assert_that_the_log_is_the_record(log)
    run("report", log, "--out", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert all(f"set {step}" in page for step in ("back by 48 h", "forward by 49 h", "back by 3 s"))
