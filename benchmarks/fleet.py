"""The window on 500 zones of 25 simulated nodes, through a real broker: python -m benchmarks.fleet"""

import math
import multiprocessing
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from benchmarks.control_room import spin
from benchmarks.stage import shown_window
from crowdgauge.readings import Place
from crowdgauge.ui.application import keep_responsive
from crowdgauge.venue.model import EMPTY_VENUE
from tests.rigs.mosquitto import Mosquitto
from tests.rigs.program import logged_rows, recorded
from tests.rigs.simulated_node import message, zone

NODES = [f"stand-{k + 1}" for k in range(25)]
CAMERAS, ZONES, WATCH_S = 5, 4, 60
STAMPED = Place("gate-1", "block-1", "stand-1")


def publish(port: int) -> None:
    """The nodes take turns through each second. One zone's count says when it was sent."""
    client = Client(CallbackAPIVersion.VERSION2)
    client.connect("127.0.0.1", port)
    client.loop_start()
    while True:
        for index, node in enumerate(NODES):
            time.sleep((index / len(NODES) - time.time()) % 1)
            readings = [
                zone(
                    f"gate-{camera + 1}",
                    name,
                    45 + 40 * math.sin(time.time() / 30 + 7 * index + 3 * camera + k),
                )
                for camera in range(CAMERAS)
                for k, name in enumerate(["all", *(f"block-{k + 1}" for k in range(ZONES))])
            ]
            if index == 0:
                readings[1] = zone("gate-1", "block-1", float(int(time.time()) % 60))
            client.publish(f"crowdgauge/{node}/readings", message(time.monotonic(), readings, node))


def main() -> None:
    with tempfile.TemporaryDirectory() as name, Mosquitto() as broker:
        log, delays_ms, unknowns = Path(name), {}, [0]
        multiprocessing.Process(target=publish, args=(broker.port,), daemon=True).start()
        with shown_window(log) as window:

            def look() -> None:
                rows = window.dashboard.board.rows
                unknowns[0] = max(unknowns[0], sum(not row.count for row in rows))
                if count := next(row.count for row in rows if row.place == STAMPED):
                    delays_ms.setdefault(count, 1000 * ((time.time() - int(count)) % 60))

            window.venue.open(EMPTY_VENUE.changed(mqtt={"broker": broker.url, "watch": NODES}))
            spin(6)
            keep_responsive()
            start_s, cpu_s = int(time.time()), time.process_time()
            stall_s = spin(WATCH_S, look)
            cores, zones = (time.process_time() - cpu_s) / WATCH_S, len(window.dashboard.board.rows)
        span = f"unix_s BETWEEN {start_s} AND {start_s + WATCH_S - 1}"
        ((rows, known),) = recorded(log, f"SELECT count(*), count(count) FROM readings WHERE {span}")
        behind = recorded(log, "SELECT count(*) FROM readings")[0][0] - len(logged_rows(log))
    median, p95 = np.percentile([*delays_ms.values()][1:], [50, 95])
    print(f"{zones} zones on the board, of which at most {unknowns[0]} were unknown")
    print(f"  from a node's sending to the board: median {median:.0f} ms, p95 {p95:.0f} ms")
    print(
        f"  longest stall {1000 * stall_s:.0f} ms; {cores:.2f} cores; "
        f"{psutil.Process().memory_info().rss / 1e6:.0f} MB"
    )
    print(
        f"  {rows} rows of {WATCH_S * len(NODES) * CAMERAS * (ZONES + 1)} recorded, {known} with a count; "
        f"{behind} not in the CSV log"
    )


if __name__ == "__main__":
    main()
