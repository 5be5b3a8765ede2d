"""`crowdgauge watch` on four RTSP cameras and a broker, with random faults.

python -m benchmarks.soak [MINUTES]

The exit is 1 if memory grew by 5%, threads or file handles grew, or a second of a zone is missing or doubled.
"""

import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import numpy as np
import psutil

from benchmarks.stage import served_venue
from tests.rigs.mosquitto import Mosquitto
from tests.rigs.program import free_port, logged_rows, recorded, started, wait_for
from tests.rigs.receiver import receiver
from tests.rigs.rtsp import RtspCamera

CAMERAS, ZONES = 4, 3
PART = 1 / 6
"""Of the run: the warm-up, then the stretch with which the last is compared."""
Fault = tuple[Callable[[], object], Callable[[], object]]


def faults(camera: RtspCamera, broker: Mosquitto, window: psutil.Process, csv: Path) -> dict[str, Fault]:
    def to_a_decoder(number: int) -> None:
        with suppress(psutil.Error, IndexError):
            random.choice(
                [each for each in window.children() if "decoder" in each.cmdline()[-1]]
            ).send_signal(number)

    def lock() -> None:
        csv.parent.rename(csv.parent.with_suffix(".aside"))
        csv.parent.touch()

    def unlock() -> None:
        csv.parent.unlink()
        csv.parent.with_suffix(".aside").rename(csv.parent)

    return {
        "camera frozen": (camera.freeze, camera.thaw),
        "camera off": (camera.kill, camera.start),
        "decoder crashed": (lambda: to_a_decoder(signal.SIGKILL), list),
        "decoder hung": (lambda: to_a_decoder(signal.SIGSTOP), list),
        "broker off": (broker.kill, broker.start),
        "CSV locked": (lock, unlock),
        "CSV deleted": (csv.unlink, list),
        "CSV resaved": (lambda: csv.write_bytes(csv.read_bytes().replace(b"\n", b"\r\n")), list),
    }


def usage(window: psutil.Process) -> list[float]:
    """With its decoders, once all four run and no alarm is being played."""

    def sample() -> list[float] | None:
        with suppress(psutil.Error):
            if len(processes := [window, *window.children()]) == 1 + CAMERAS:
                each = [(one.memory_info().rss / 1e6, one.num_threads(), one.num_fds()) for one in processes]
                return [each[0][0], *np.sum(each, axis=0)]
        return None

    return list(wait_for(sample, 60, 0.5))


def verdict(samples: np.ndarray, log: Path) -> bool:
    part = max(round(len(samples) * PART), 1)
    early, late = np.median(samples[part : 2 * part], axis=0), np.median(samples[-part:], axis=0)
    names = ("MB of the window", "MB with its decoders", "threads", "file handles")
    for name, before, after in zip(names, early, late, strict=True):
        print(f"{name}: {before:.0f} after the warm-up, {after:.0f} at the end ({after / before - 1:+.1%})")
    stored = recorded(log, "SELECT camera, zone, unix_s, status FROM readings")
    seconds = range(min(row[2] for row in stored), max(row[2] for row in stored) + 1)
    logged = [
        (row["camera"], row["zone"], int(datetime.fromisoformat(row["time"]).timestamp()), row["status"])
        for row in logged_rows(log)
    ]
    due, distinct = len(seconds) * CAMERAS * ZONES, len({row[:3] for row in stored})
    same = sorted(logged) == sorted(stored)
    print(
        f"{len(seconds)} s: {due} rows due, {len(stored)} stored, {distinct} distinct; CSV the same: {same}"
    )
    print(dict(Counter(row[3] for row in stored)))
    flat = (late[:2] < 1.05 * early[:2]).all() and (late[2:] <= early[2:]).all()
    return bool(flat and same and due == len(stored) == distinct)


def main(minutes: float = 60) -> None:
    random.seed(0)
    folder, samples, caused = Path(tempfile.mkdtemp()), [], Counter[str]()
    log, homes = folder / "log", {f"XDG_{each}_HOME": str(folder) for each in ("CONFIG", "DATA")}
    with (
        served_venue(folder, CAMERAS, (640, 360)) as (venue, cameras),
        Mosquitto() as broker,
        receiver() as hook,
    ):
        links = f"""mqtt = {{ broker = "{broker.url}", node = "soak" }}
            metrics = {{ port = {free_port()} }}
            webhook = [{{ url = "{hook.url}" }}]
            """
        venue.write_text(links + venue.read_text())
        quiet = ("sh", "-c", f'exec "$@" 2>{folder}/stderr', "sh")
        with started("watch", venue, "--log", log, under=quiet, env=homes) as process:
            window = psutil.Process(process.pid)
            wait_for(lambda: len(list(log.glob("counts/*/*.csv"))) == CAMERAS, 60)
            end_s = time.monotonic() + 60 * minutes
            while time.monotonic() < end_s:
                csv = random.choice(sorted(log.glob("counts/*/*.csv")))
                name, (cause, mend) = random.choice(
                    [*faults(random.choice(cameras), broker, window, csv).items()]
                )
                caused[name] += 1
                cause()
                time.sleep(random.uniform(1, 15))
                mend()
                time.sleep(12)
                samples.append(usage(window))
                print(name, *(f"{each:.0f}" for each in samples[-1]), file=sys.stderr)
            process.terminate()
            assert process.wait(30) == 0
        print(f"{caused.total()} faults: {dict(caused)}; {len(hook.taken)} webhook calls")
    if not verdict(np.array(samples), log):
        sys.exit(f"Failed. The log is in {folder}.")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
