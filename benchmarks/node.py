"""`crowdgauge record` on so many 720p cameras on loopback: python -m benchmarks.node [CAMERAS…]"""

import re
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import psutil

from benchmarks.stage import served_venue
from tests.rigs.program import free_port, recorded, started

SETTLE_S, WATCH_S = 25, 30


def measure(cameras: int, folder: Path) -> None:
    port = free_port()
    with served_venue(folder, cameras) as (venue, _):
        venue.write_text(f"metrics = {{ port = {port} }}\n{venue.read_text()}")
        with started("record", venue, "--log", folder / "log") as process:
            time.sleep(SETTLE_S)
            node, start_s, rates, memory_mb = psutil.Process(process.pid), time.time(), [], []
            while time.time() < start_s + WATCH_S:
                direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                with direct.open(f"http://127.0.0.1:{port}/metrics") as answer:
                    found = re.findall(r"counts_per_second{.*} (.*)", answer.read().decode())
                rates.append(sorted([*map(float, found), *[0.0] * (cameras - len(found))]))
                memory_mb.append(
                    [
                        sum(each.memory_full_info().pss for each in own) / 1e6
                        for own in ([node], node.children())
                    ]
                )
                time.sleep(5)
    watched = f"FROM readings WHERE zone = 'all' AND unix_s >= {start_s}"
    known = recorded(folder / "log", f"SELECT avg(status = 'ok'), max(age_s) {watched} GROUP BY camera")
    faults = recorded(folder / "log", "SELECT DISTINCT camera FROM alarm_events WHERE kind = 'fault'")
    print(
        f"{cameras} cameras: {min(each[0] for each in rates):.2f} to {max(each[-1] for each in rates):.2f} "
        "counts a second each"
    )
    print(
        f"  a count in {min(each[0] for each in known):.0%} to {max(each[0] for each in known):.0%} of the "
        f"seconds, at most {max(each[1] or 0 for each in known):.1f} s old"
    )
    print(
        f"  {memory_mb[-1][0]:.0f} MB, and {memory_mb[-1][1] / cameras:.0f} MB a decoder, "
        f"with shared pages counted once; faults raised: {faults}"
    )


if __name__ == "__main__":
    for number in map(int, sys.argv[1:] or (8, 16)):
        with tempfile.TemporaryDirectory() as name:
            measure(number, Path(name))
