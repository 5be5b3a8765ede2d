"""Each command as a user runs it, on small and large inputs: python -m benchmarks.commands [PART…]

`memory` analyses two hours of video, and runs only when it is named.
"""

import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import av
import cv2
import psutil

from benchmarks.stage import served_venue
from crowdgauge.records.record import open_record
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.frames import resize
from crowdgauge_training.simulation.venue import SimulatedVenue
from tests.rigs.program import crowded_venue, logged_rows, recorded, run, started, wait_for
from tests.rigs.receiver import receiver
from tests.rigs.video import write_video

_START = "--start", "2027-03-01 12:00"


def timed(*arguments: object) -> float:
    started_s = time.perf_counter()
    done = run(*arguments)
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - started_s


def film(folder: Path, size_wh: tuple[int, int], fps: int, seconds: int) -> Path:
    """Four seconds of the simulated crowd, forwards and backwards, over and over."""
    venue, path = SimulatedVenue(), folder / f"{size_wh[1]}-{seconds}.mp4"
    frames = [resize(venue.frame(40 + index / fps), size_wh) for index in range(2 * fps)]
    with (
        av.open(str(write_video(folder / "loop.mp4", frames + frames[::-1], fps))) as loop,
        av.open(str(path), "w") as out,
    ):
        stream, packets = (
            out.add_stream_from_template(loop.streams.video[0]),
            [each for each in loop.demux() if each.size],
        )
        for turn in range(seconds // 4):
            for each in packets:
                packet, shift = av.Packet(bytes(each)), turn * round(4 / each.time_base)
                packet.pts, packet.dts, packet.duration = each.pts + shift, each.dts + shift, each.duration
                packet.time_base, packet.is_keyframe, packet.stream = each.time_base, each.is_keyframe, stream
                out.mux(packet)
    return path


def counting(folder: Path) -> None:
    print(f"--help: {timed('--help'):.2f} s")
    (photos := folder / "photos").mkdir()
    frame_bgr, counter = SimulatedVenue().frame(60), Counter.open()
    for index in range(40):
        cv2.imwrite(str(photos / f"{index}.jpg"), frame_bgr)
    print(f"count, one 720p picture: {min(timed('count', photos / '0.jpg') for _ in range(3)):.2f} s")
    print(f"count, 40 of them: {timed('count', photos):.1f} s")
    short_s, long_s = (timed("count", film(folder, (1280, 720), 25, seconds)) for seconds in (4, 20))
    started_s = time.perf_counter()
    for _ in range(100):
        counter.infer([frame_bgr])
    network_ms, each_ms = 10 * (time.perf_counter() - started_s), 1000 * (long_s - short_s) / 400
    print(f"count, 720p video: {each_ms:.1f} ms a frame, where the network alone takes {network_ms:.1f}")


def analysing(folder: Path) -> None:
    for size_wh, fps in (((1280, 720), 25), ((640, 480), 10)):
        took_s = timed("analyse", film(folder, size_wh, fps, 240), "--log", folder / str(fps), *_START)
        print(
            f"analyse, 4 minutes of {size_wh[0]}×{size_wh[1]} at {fps} "
            f"a second: {240 / took_s:.1f}× real time"
        )


def memory(folder: Path) -> None:
    with started("analyse", film(folder, (640, 360), 2, 7200), "--log", folder / "log", *_START) as process:
        for minutes in (10, 118):
            wait_for(
                partial(recorded, folder / "log", f"SELECT 1 FROM readings WHERE id = {60 * minutes}"),
                3600,
                1,
            )
            own = psutil.Process(process.pid)
            print(
                f"analyse, after {minutes} minutes of video: "
                f"{sum(each.memory_info().rss for each in (own, *own.children())) / 1e6:.0f} MB"
            )


def reporting(folder: Path) -> None:
    with closing(open_record(folder)) as record, record:
        _fill(record, days=30, zones=2)
    print(f"report, 30 days of 2 zones: {timed('report', folder, '--out', folder / 'r.html'):.1f} s")


def _fill(record: sqlite3.Connection, days: int, zones: int) -> None:
    """A crowd that comes and goes each day, with half a minute's outage every six hours."""
    for zone in ("all", *(f"zone {each}" for each in range(1, zones))):
        record.execute(
            """WITH RECURSIVE seconds(t) AS (SELECT 0 UNION ALL SELECT t + 1 FROM seconds LIMIT ?),
               counts AS (SELECT t, iif(t % 21600 < 30, NULL, abs(t % 86400 - 43200) / 100.0 + t % 7) AS n
               FROM seconds)
               INSERT INTO readings (unix_s, time, camera, zone, status, count, level, model, origin, in_csv)
               SELECT 1790000000 + t, '', 'gate', ?, iif(n IS NULL, 'offline', 'ok'), n,
                      iif(n IS NULL, 'unknown', iif(n > 300, 'busy', 'normal')), 'haf-lite', 'live', 0 FROM
                      counts""",
            (days * 86400, zone),
        )


def cameras(folder: Path) -> None:
    for size_wh, codec in (
        ((1920, 1080), "h264"),
        ((1920, 1080), "h265"),
        ((3840, 2160), "h264"),
        ((3840, 2160), "h265"),
    ):
        (own := folder / f"{codec}-{size_wh[1]}").mkdir()
        with (
            served_venue(own, 1, size_wh, codec) as (venue, _),
            started("record", venue, "--log", own / "log") as process,
        ):
            started_s = time.perf_counter()
            wait_for(lambda: any(row["count"] for row in logged_rows(own / "log")))
            first_s, (decoder,) = time.perf_counter() - started_s, psutil.Process(process.pid).children()
            load = decoder.cpu_percent(4)
            print(
                f"record, {size_wh[1]}p {codec}: first row after {first_s:.1f} s; decoder "
                f"{load:.0f}% of a core, {decoder.memory_info().rss / 1e6:.0f} MB"
            )


def messages(folder: Path) -> None:
    with served_venue(folder, 1) as (_, (camera,)), receiver() as phone:
        more = f'notify = [{{ name = "phone", url = "{phone.url.replace("http", "json")}" }}]'
        with started("record", crowded_venue(folder / "v.toml", camera.url(), more), "--log", folder / "log"):
            wait_for(lambda: phone.taken, every_s=0.005)
            arrived_s = time.time()
            ((raised_s,),) = wait_for(
                lambda: recorded(folder / "log", "SELECT min(unix_s) FROM alarm_events HAVING count(*)")
            )
    print(f"from an alarm to its message: {arrived_s - raised_s:.2f} s")


def main(*parts: str) -> None:
    for part in [globals()[each] for each in parts] or (counting, analysing, reporting, cameras, messages):
        with tempfile.TemporaryDirectory() as folder:
            part(Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
