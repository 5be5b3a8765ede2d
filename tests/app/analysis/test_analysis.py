import signal
from datetime import datetime

import av
import pytest

from crowdgauge.analysis.pieces import StartUnknown, dated
from crowdgauge.history.archive import open_archive
from crowdgauge.venue.loading import load_venue
from crowdgauge_engine.errors import UserError
from tests.rigs.program import crowded_venue, logged_rows, recorded, run, started, table, wait_for
from tests.rigs.receiver import receiver
from tests.rigs.stepped import playing, stepped_station
from tests.rigs.video import write_video

pytestmark = pytest.mark.computing
START = "2027-03-01 19:30"


def at(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.fixture
def piece(crowd_frames, tmp_path):
    """Four seconds, at a frame a second."""
    return lambda name, **metadata: write_video(
        tmp_path / name, [each[:64, :64] for each in crowd_frames[:4]], 1, **metadata
    )


@pytest.mark.parametrize(
    "name",
    [
        "ch01_20270301193005.mp4",
        "2027-03-01 19.30.05.mkv",
        "NVR_ch1_main_20270301193005_20270301200000.ts",
        "VID_20270301_193005.mp4",
        "gate-2027-03-01T19-30-05.h264",
    ],
)
def test_the_start_is_read_from_the_name(piece, name):
    assert [(each.start_s, each.duration_s) for each in dated([piece(name)])] == [
        pytest.approx((at(f"{START}:05"), 4), abs=0.01)
    ]


def test_metadata_wins_and_a_name_that_disagrees_is_told(piece):
    said = []
    (found,) = dated([piece("20270301193005.mp4", creation_time="2027-02-01T10:00:00Z")], say=said.append)
    assert (found.start_s, "19:30:05" in said[0]) == (at("2027-02-01 10:00Z"), True)


def test_pieces_are_put_in_order_and_keep_their_gaps(piece):
    exported = {"creation_time": "2027-03-05T10:00:00Z"}
    paths = [piece(f"2027030119{each}.mp4", **exported) for each in ("3100", "3000", "3003")]
    assert [each.start_s - at(START) for each in dated(paths)] == [0, 3, 60]
    assert [each.start_s - at("2027-04-01 10:00") for each in dated(paths, "2027-04-01 10:00")] == [0, 3, 60]
    assert [each.start_s - at(START) for each in dated([piece("b.mp4"), piece("a.mp4")], START)] == [0, 4]
    with pytest.raises(UserError, match="overlap by 4 s"):
        dated([paths[0], piece("other 20270301193100.mp4")])
    with pytest.raises(StartUnknown, match=r"a\.mp4"):
        dated([paths[0].with_name("a.mp4")])


def test_a_time_that_came_twice_is_settled_by_its_neighbour_or_refused(piece, london):
    twice = piece("20271031010000.mp4")
    with pytest.raises(StartUnknown, match="came twice"):
        dated([twice])
    assert dated([twice, piece("20271031005956.mp4")])[1].start_s == at("2027-10-31 01:00+01:00")
    with pytest.raises(UserError, match="did not exist"):
        dated([twice], "2027-03-28 01:30")


def test_an_analysis_is_the_live_pipeline_at_the_recordings_time_and_sends_nothing(
    crowd_frames, counter, tmp_path
):
    videos = [
        write_video(
            tmp_path / "20270301193020.mp4",
            [each[::2, ::2].repeat(4, 0).repeat(4, 1)[:540, :960] for each in crowd_frames],
        ),
        write_video(tmp_path / "20270301193000.mp4", crowd_frames * 3),
    ]
    with receiver() as hook:
        venue = crowded_venue(
            tmp_path / "v.toml",
            "rtsp://camera.example/gate",
            f'name = "<b>Hall"\npictures = {{}}\nwebhook = [{{ url = "{hook.url}" }}]',
        )
        options = ["--venue", venue, "--model", "haf-lite"]
        result = run("analyse", *videos, "--log", tmp_path / "one", *options, "--video", tmp_path / "out.mp4")
        assert (result.returncode, "starts at Mon 2027-03-01 19:30:00" in result.stderr) == (0, True)
        run("analyse", *videos, "--log", tmp_path / "two", *options)
        assert "another run" in run("analyse", *videos, "--log", tmp_path / "one").stderr
    assert not hook.asked
    rows = logged_rows(tmp_path / "one")
    assert rows == logged_rows(tmp_path / "two")
    statuses = [row["status"] for row in rows if row["zone"] == "barrier"]
    assert (rows[0]["time"][:19], statuses[:6], statuses[7:20], statuses[20:]) == (
        "2027-03-01T19:30:00",
        ["ok"] * 6,
        ["offline"] * 13,
        ["ok"] * 2,
    )

    with stepped_station(counter, {"gate": playing(crowd_frames)}, tmp_path / "live", 0.2) as (station, _):
        station.watch(load_venue(venue).changed(webhooks=[]))
        station.clock.passes(6)
    live = [float(row["count"]) for row in logged_rows(tmp_path / "live") if row["count"]]
    assert sum(float(row["count"]) for row in rows[:12]) / 12 == pytest.approx(
        sum(live) / len(live), rel=0.03
    )
    raised = "SELECT unix_s FROM alarm_events WHERE kind = 'crowd'"
    assert recorded(tmp_path / "one", raised)[0][0] - at(START) == pytest.approx(
        recorded(tmp_path / "live", raised)[0][0] - station.clock.start_s, abs=2
    )

    with av.open(str(tmp_path / "out.mp4")) as clip:
        assert (clip.streams.video[0].frames, clip.streams.video[0].codec_context.name) == (80, "h264")
    exports = {each: tmp_path / f"{each}.csv" for each in ("minutes", "alarms")}
    run(
        "report",
        tmp_path / "one",
        "--out",
        tmp_path / "r.html",
        "--event",
        "Gala",
        *(f"--{each}={path}" for each, path in exports.items()),
    )
    page = (tmp_path / "r.html").read_text()
    for said in (
        "Crowd report: Gala",
        "&lt;b&gt;Hall",
        "One crowd alarm was raised",
        "out of sight for 1",
        "</strong>: unverified",
        'class="plan"',
        ": raised</small>",
        ": peak</small>",
    ):
        assert said in page
    minutes, alarms = (table(each.read_text("utf-8-sig")) for each in exports.values())
    assert [(row["zone"], int(row["known_s"])) for row in minutes] == [
        (zone, statuses.count("ok")) for zone in ("all", "barrier")
    ]
    assert (alarms[0]["kind"], alarms[0]["level"]) == ("crowd", "critical")


def test_damage_is_blind_and_named_and_a_killed_run_opens(crowd_frames, tmp_path):
    video = write_video(tmp_path / "a.mp4", crowd_frames * 4)
    content = video.read_bytes()
    video.write_bytes(
        content[: len(content) // 3]
        + bytes(len(content) // 5)
        + content[len(content) // 3 + len(content) // 5 :]
    )
    options = ["--start", START, "--model", "haf-lite", "--log"]
    result = run("analyse", video, *options, tmp_path / "log")
    statuses = [row["status"] for row in logged_rows(tmp_path / "log")]
    assert (result.returncode, "damaged from" in result.stderr) == (1, True)
    assert (statuses[0], "damaged" in statuses, statuses[-1]) == ("ok", True, "ok")
    long = write_video(tmp_path / "b.mp4", crowd_frames * 20, fps=1)
    with started("analyse", long, *options, tmp_path / "killed") as process:
        wait_for(lambda: logged_rows(tmp_path / "killed"), 120)
        process.send_signal(signal.SIGKILL)
    with open_archive(tmp_path / "killed") as archive:
        assert archive.span.start_s == at(START)
