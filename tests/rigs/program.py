"""The installed program, run as a user runs it."""

import csv
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

PROGRAM = Path(sys.executable).with_name("crowdgauge")


def run(*arguments, **options):
    command = [PROGRAM, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert "Traceback" not in result.stderr, result.stderr
    return result


@contextmanager
def started(*arguments):
    command = [PROGRAM, *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def table(text):
    return list(csv.DictReader(text.splitlines()))


def logged_rows(folder):
    return [row for path in sorted(folder.glob("counts/*/*.csv")) for row in table(path.read_text("utf-8"))]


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
