"""The installed program, run as a user runs it."""

import csv
import http.client
import os
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

PROGRAM = Path(sys.executable).with_name("crowdgauge")


def run(*arguments, under=(), **options):
    command = [*map(str, [*under, PROGRAM, *arguments])]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert "Traceback" not in result.stderr, result.stderr
    return result


@contextmanager
def started(*arguments, under=(), env=None):
    """`under` is a command that runs it. `env` is added to ours."""
    command = [*map(str, [*under, PROGRAM, *arguments])]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env=os.environ | (env or {}),
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def table(text):
    return list(csv.DictReader(text.splitlines()))


def logged_rows(folder, log="counts"):
    return [row for path in sorted(folder.glob(f"{log}/*/*.csv")) for row in table(path.read_text("utf-8"))]


def recorded(folder, query):
    """Nothing while there is no record yet."""
    try:
        with closing(sqlite3.connect(f"file:{folder}/record.sqlite?mode=ro", uri=True)) as record:
            return record.execute(query).fetchall()
    except sqlite3.OperationalError:
        return []


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


def crowded_venue(path, source, more=""):
    """One camera, `gate`, whose `barrier` is critical as soon as the simulated crowd is counted."""
    path.write_text(f"""version = 1
        alarms = {{ dwell_s = 1, clear_s = 1 }}
        {more}
        [[camera]]
        name = "gate"
        source = '{source}'
        [[camera.zone]]
        name = "barrier"
        polygon = [[0, 0], [1, 0], [1, 1], [0, 1]]
        capacity = 5
    """)
    return path


def wait_for(condition, timeout_s=30, every_s=0.05):
    deadline_s = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline_s, "It did not happen in time."
        time.sleep(every_s)
    return result


def press(process, title, *keys):
    """Sends an xdotool command to the program's window of this title, once there is one."""
    search = ["xdotool", "search", "--all", "--onlyvisible", "--pid", str(process.pid), "--name", title]

    def windows():
        assert process.poll() is None, process.stdout.read()
        return subprocess.run(search, capture_output=True, text=True).stdout.split()

    window = wait_for(windows)[0]
    subprocess.run(["xdotool", "windowfocus", "--sync", window, "sleep", "0.5", *keys], check=True)


def get(port, path):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=10)) as link:
        link.request("GET", path)
        answer = link.getresponse()
        return answer.status, answer.read().decode()


def metrics(port):
    samples = (
        each for family in text_string_to_metric_families(get(port, "/metrics")[1]) for each in family.samples
    )
    return {each.name: each.value for each in samples if each.labels.get("zone") == "barrier"}
