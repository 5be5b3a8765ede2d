import logging
import re
import signal
import socket
import threading
from dataclasses import replace

import psutil

from crowdgauge import health
from crowdgauge.records import diagnostics
from crowdgauge.service.running import running
from crowdgauge.station.station import Station
from crowdgauge.venue.loading import venue_from
from tests.rigs.program import logged_rows, press, run, started, wait_for


def test_under_systemd_it_reports_feeds_the_watchdog_and_stops_cleanly(rtsp_camera, tmp_path):
    log = tmp_path / "log"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0crowdgauge-{rtsp_camera.port}")
        systemd.settimeout(30)
        env = {"NOTIFY_SOCKET": f"@crowdgauge-{rtsp_camera.port}"}
        with started("record", rtsp_camera.url(), "--log", log, env=env) as node:
            assert [systemd.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
            wait_for(lambda: any(row["status"] == "ok" for row in logged_rows(log)))
            refused = run("watch", rtsp_camera.url(), "--log", log)
            assert (refused.returncode, "crowdgauge history" in refused.stderr) == (1, True)
            with started("history", log) as viewer:
                press(viewer, "read-only", "sleep", "0")
            assert not [
                each for each in psutil.Process(node.pid).net_connections() if each.status == "LISTEN"
            ]
            decoders = psutil.Process(node.pid).children()
            for _ in range(10):  # The socket holds no more, and systemd would have read them.
                systemd.recv(99)
            node.send_signal(signal.SIGTERM)
            assert b"STOPPING=1" in iter(lambda: systemd.recv(99), None)
            assert node.wait(10) == 0
    assert not any(each.is_running() for each in decoders)
    assert re.search(r"(?s)is recording to .*counting\..*Stopping\.", (log / "diagnostics.log").read_text())


class Burdened:
    """The real back end on a computer that hangs."""

    def __init__(self, backend, wait):
        self._backend, self._wait = backend, wait

    def __getattr__(self, name):
        return getattr(self._backend, name)

    def infer(self, frames):
        self._wait()
        return self._backend.infer(frames)


def test_counting_that_hangs_is_unknown_and_starves_the_watchdog(counter, rtsp_camera, monkeypatch):
    monkeypatch.setattr(health, "STUCK_AFTER_S", 2)
    works = threading.Event()
    works.set()
    with running(Station(replace(counter, backend=Burdened(counter.backend, works.wait)), 0.2)) as (
        station,
        _,
    ):
        station.watch(venue_from([rtsp_camera.url()]))
        wait_for(lambda: station.snapshot().views[0].density and not station.snapshot().stuck)
        works.clear()
        wait_for(lambda: station.snapshot().stuck == ("Counting",) and station.snapshot().views[0].unknown)
        works.set()
        wait_for(lambda: not station.snapshot().stuck)


def test_diagnostics_rotate_and_hold_no_exceptions_text(tmp_path, monkeypatch):
    monkeypatch.setattr(diagnostics, "FILE_BYTES", 2000)
    secret = "HUNTER".lower()
    with diagnostics.kept_in(tmp_path):
        for _ in range(100):
            try:
                raise ConnectionError(secret)
            except ConnectionError:
                logging.getLogger("crowdgauge.test").exception("It failed")
                logging.getLogger("another").error(secret)
    texts = [path.read_text() for path in tmp_path.glob("diagnostics.log*")]
    assert len(texts) == 5
    assert all(len(text) <= 2000 and "ConnectionError" in text and secret not in text for text in texts)
