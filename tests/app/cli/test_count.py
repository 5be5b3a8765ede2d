import json
import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from crowdgauge_engine.frames import read_image
from crowdgauge_training.labels import require_sets
from tests.rigs.program import run, table
from tests.rigs.video import encode_stream


def counts(result):
    return {Path(row["source"]).name: float(row["count"]) for row in table(result.stdout)}


@pytest.mark.parametrize(("part", "limit"), [("part_A", 72), ("part_B", 9)])
def test_the_error_on_shanghaitech(public_data, part, limit):
    folder = public_data / "shanghaitech" / part / "test_data"
    counted = counts(run("count", folder / "images", "--model", "haf-lite"))
    (labelled,) = require_sets(folder)
    assert np.mean([abs(counted[each.path.name] - len(each.heads_xy)) for each in labelled.images]) <= limit


def test_the_error_on_every_frame_of_a_compressed_camera(mall, tmp_path):
    encode_stream(tmp_path, [read_image(image.path) for image in mall], crf=21)
    stream = b"".join(path.read_bytes() for path in sorted(tmp_path.glob("[0-9]*")))
    (tmp_path / "mall.h264").write_bytes(stream)
    counted = np.array([float(row["count"]) for row in table(run("count", tmp_path / "mall.h264").stdout)])
    labelled = np.array([len(image.heads_xy) for image in mall])
    assert np.abs(counted - labelled).mean() < 0.12 * labelled.mean()
    assert np.corrcoef(counted, labelled)[0, 1] > 0.6


def test_odd_images_count_like_their_clean_twins(crowd_frames, tmp_path):
    frame_bgr = crowd_frames[0][:359, :637]
    grey = cv2.cvtColor(frame_bgr, cv2.COLOR_BGR2GRAY)
    twins = {
        "clean.png": frame_bgr,
        "alpha.png": cv2.cvtColor(frame_bgr, cv2.COLOR_BGR2BGRA),
        "deep.tiff": frame_bgr.astype(np.uint16) * 257,
        "Толпа 人群, 1.PNG": frame_bgr,
        "grey-clean.png": cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR),
        "grey.png": grey,
    }
    for name, pixels in twins.items():
        cv2.imencode(Path(name).suffix, pixels)[1].tofile(tmp_path / name)
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways = Image.fromarray(np.rot90(frame_bgr)[..., ::-1])
    sideways.save(tmp_path / "turned.jpg", exif=exif, quality=100, subsampling=0)
    (tmp_path / "._clean.png").write_bytes(b"a Mac's twin")
    (tmp_path / ".Trash").mkdir()
    (tmp_path / ".Trash" / "old.png").touch()

    result = run("count", tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith("source,frame,seconds,count\n")
    counted = counts(result)
    assert counted["clean.png"] > 50
    assert counted.pop("grey.png") == counted.pop("grey-clean.png")
    assert counted.pop("turned.jpg") == pytest.approx(counted["clean.png"], rel=0.03)
    assert list(counted.values()) == [counted["clean.png"]] * 4


def test_bad_files_are_named_and_the_rest_are_counted(crowd_frames, crowd_video, tmp_path):
    whole = cv2.imencode(".jpg", crowd_frames[0])[1].tobytes()
    png = bytearray(cv2.imencode(".png", crowd_frames[0])[1])
    png[16:24] = struct.pack(">II", 30_000, 30_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    bad = {
        "cut.jpg": whole[:9000],
        "ended-early.jpg": whole[:9000] + whole[-2:],
        "hole.jpg": whole[:9000] + bytes(8192) + whole[9000 + 8192 :],
        "empty.png": b"",
        "text.jpg": b"hello",
        "huge.png": png,
        "text.mp4": b"hello",
    }
    for name, content in (bad | {"=good.jpg": whole}).items():
        (tmp_path / name).write_bytes(content)
    result = run("count", ".", "missing.jpg", cwd=tmp_path)
    assert result.returncode == 1
    assert list(counts(result)) == ["'=good.jpg"]
    causes = dict(line.split(": ", 1) for line in result.stderr.splitlines())
    assert set(causes) == {*bad, "missing.jpg"}
    assert "larger than the limit" in causes["huge.png"]


def test_a_video_gives_a_row_for_each_frame_and_a_truncated_one_says_so(crowd_video, tmp_path):
    rows = table(run("count", crowd_video).stdout)
    assert [(int(row["frame"]), float(row["seconds"])) for row in rows] == [(i, i / 10) for i in range(40)]
    (tmp_path / "cut.mp4").write_bytes(crowd_video.read_bytes()[: crowd_video.stat().st_size // 3])
    result = run("count", tmp_path / "cut.mp4")
    assert result.returncode == 1
    assert "cut.mp4: the video is truncated" in result.stderr


def test_evaluate_agrees_with_count(crowd_frames, tmp_path):
    cv2.imwrite(tmp_path / "a.png", crowd_frames[0])
    (tmp_path / "points.csv").write_text("image,x,y\n" + "a.png,1,1\n" * 500)
    figures = json.loads(run("evaluate", tmp_path, "--json").stdout)
    assert figures["bias"] == pytest.approx(counts(run("count", tmp_path))["a.png"] - 500, abs=0.06)
