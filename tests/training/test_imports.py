"""Labels as other tools and the public data sets write them."""

import json
import shutil

import cv2
import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from crowdgauge_engine.errors import UserError
from crowdgauge_training.evaluation import evaluate
from crowdgauge_training.labels import points_csv, require_sets
from crowdgauge_training.labels.store import LabelStore


def picture(path, width, height):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(path, np.zeros((height, width, 3), np.uint8))


def read(folder):
    (found,) = require_sets(folder)
    return {image.path.name: image.heads_xy.round(1).tolist() for image in found.images}, " ".join(
        found.notes
    )


@pytest.fixture
def export(public_data, tmp_path):
    return lambda name, to=None: shutil.copy(public_data / "label_formats" / name, tmp_path / (to or name))


def test_cvats_own_example(export, tmp_path):
    export("cvat_images.xml", "annotations.xml")
    with pytest.raises(UserError, match=r"annotations\.xml: there is no image “img1\.jpg”"):
        read(tmp_path)
    picture(tmp_path / "images" / "img1.jpg", 10, 10)
    heads, notes = read(tmp_path)
    assert heads == {"img1.jpg": [[1, 2], [3, 4], [5, 6]]}
    assert "1 box, 1 polyline, 2 skeleton, 1 polygon" in notes
    assert "1 without any point are taken as unlabelled" in notes


def test_labelmes_own_example_and_another_resolution(export, tmp_path, counter):
    export("labelme.json")
    picture(tmp_path / "primitives.jpg", 280, 225)
    heads, notes = read(tmp_path)
    assert (heads, "2 box, 1 circle" in notes) == ({"primitives.jpg": [[345, 174]]}, True)
    with pytest.raises(UserError, match=r"labelme\.json: .* made for 560×450, but upright it is 280×225"):
        evaluate(counter, require_sets(tmp_path)[0].images)


def test_label_studios_own_example_holds_at_any_resolution(export, tmp_path):
    export("label_studio.json")
    picture(tmp_path / "image1.jpg", 432, 348)
    heads, notes = read(tmp_path)
    assert (len(heads["image1.jpg"]), heads["image1.jpg"][0]) == (3, [278.4, 136.7])
    assert "1 rectangle" in notes
    assert "left_eye, nose, right_eye" in notes


def test_the_ucf_sets(export, tmp_path, public_data):
    picture(tmp_path / "Test" / "img_0001.jpg", 8, 8)
    export("qnrf_img_0001_ann.mat", "Test/img_0001_ann.mat")
    (found,) = require_sets(tmp_path)
    assert (found.split, len(found.images[0].heads_xy)) == ("test", 977)
    assert sum(len(image.heads_xy) for image in require_sets(public_data / "ucf_cc_50")[0].images) == 63_974


def test_mall(tmp_path):
    frames = np.empty((1, 2), object)
    frames[0] = [{"loc": np.array([[1.0, 2], [3, 4]])}, {"loc": np.array([[5.0, 6]])}]
    savemat(tmp_path / "mall_gt.mat", {"frame": frames})
    for number in (1, 2):
        picture(tmp_path / "frames" / f"seq_00000{number}.jpg", 8, 8)
    assert read(tmp_path)[0] == {"seq_000001.jpg": [[1, 2], [3, 4]], "seq_000002.jpg": [[5, 6]]}


def test_a_task_is_empty_only_if_somebody_finished_it(tmp_path):
    def task(name, *annotations):
        picture(tmp_path / f"{name}.jpg", 8, 8)
        return {"data": {"image": f"/data/upload/3/0a1b2c3d-{name}.jpg"}, "annotations": annotations}

    box = {"type": "rectanglelabels"}
    tasks = [
        task("nobody", {"result": []}),
        task("skipped", {"result": [], "was_cancelled": True}),
        task("untouched"),
        task("boxes", {"result": [box]}),
    ]
    (tmp_path / "export.json").write_text(json.dumps(tasks), "utf-8-sig")
    assert read(tmp_path)[0] == {"nobody.jpg": []}
    (tmp_path / "export.json").write_text(json.dumps(tasks)[:-9])
    with pytest.raises(UserError, match=r"export\.json is damaged"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("factor", "cause"),
    [
        (2, r"points\.csv, line \d+: .* is outside"),
        (0.5, "only if multiplied by 2"),
        (1 / np.array([320, 180]), "of 1×1"),
    ],
)
def test_a_points_csv_for_another_resolution_is_refused(labels, counter, tmp_path, factor, cause):
    shutil.copytree(labels, tmp_path / "copy")
    path = tmp_path / "copy" / "points.csv"
    points_csv.write_points(path, {image: factor * xy for image, xy in points_csv.read_points(path).items()})
    with pytest.raises(UserError, match=cause):
        evaluate(counter, require_sets(path.parent)[0].images)


def test_labels_are_in_the_upright_picture_whatever_its_exif_says(labels, counter, tmp_path):
    image = require_sets(labels)[0].images[0]
    exif = Image.Exif()
    exif[0x0112] = 6
    with Image.open(image.path) as upright:
        upright.rotate(90, expand=True).save(tmp_path / "phone.jpg", exif=exif, quality=98)
    points_csv.write_points(tmp_path / "points.csv", {tmp_path / "phone.jpg": image.heads_xy})
    turned = evaluate(counter, require_sets(tmp_path)[0].images)
    assert turned.points_outside == 0
    assert turned.frames[0].counted == pytest.approx(evaluate(counter, [image]).frames[0].counted, rel=0.05)


def test_a_draft_is_no_label_and_a_spreadsheets_file_is_kept(tmp_path):
    first, second, odd = (tmp_path / name for name in ("a.jpg", "b.jpg", "=é.jpg"))
    for path in (first, second):
        picture(path, 8, 8)
    shutil.copy(first, odd)
    theirs = "image;x;y;note\na.jpg;1,5;2;tall\n"
    (tmp_path / "points.csv").write_text(theirs)
    LabelStore(tmp_path).keep(second, np.array([[3.0, 4]]))
    assert (tmp_path / "points.csv").read_text() == theirs
    store = LabelStore(tmp_path)
    store.keep(second, store.drafts[second], confirm=True)
    store.keep(odd, np.empty((0, 2)), confirm=True)
    assert read(tmp_path)[0] == {"=é.jpg": [], "a.jpg": [[1.5, 2]], "b.jpg": [[3, 4]]}
    assert "\n=" not in (tmp_path / "points.csv").read_text()
    assert (tmp_path / "points-original.csv").read_text() == theirs
    store.withdraw(first)
    assert "a.jpg" not in read(tmp_path)[0]
    second.unlink()
    store = LabelStore(tmp_path)
    assert "no image “b.jpg”" in store.notes[0]
    store.keep(first, np.empty((0, 2)), confirm=True)
    assert list(read(tmp_path)[0]) == ["=é.jpg", "a.jpg"]


def _frames(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (200, 100)).save(folder / name, "PNG")


_HEAD = '<points label="head" points="50,20"/>'
_TRACK = (
    '<track label="head"><points frame="7" outside="0" points="50,20"/><points '
    'frame="8" outside="1" points="9,9"/></track>'
)


@pytest.mark.parametrize(
    ("images", "xml"),
    [
        (["images/frame_000007.PNG"], f'<image name="frame_000007" width="200" height="100">{_HEAD}</image>'),
        (["images/frame_000007.PNG", "images/frame_000008.PNG"], _TRACK),
        (
            ["images/Day/a.png", "images/Night/a.png"],
            f'<image name="a.png" subset="Day" width="200" height="100">{_HEAD}</image>',
        ),
    ],
)
def test_cvat_exports_of_videos_and_projects(tmp_path, images, xml):
    _frames(tmp_path, *images)
    (tmp_path / "annotations.xml").write_text(f"<annotations>{xml}</annotations>")
    ((image,),) = (each.images for each in require_sets(tmp_path))
    assert (image.path, image.heads_xy.tolist()) == (tmp_path / images[0], [[50, 20]])


@pytest.mark.parametrize(
    ("file", "content"),
    [
        (
            "annotations.xml",
            (
                '<annotations><image name="a.png" width="200" height="100"><box xtl="40" '
                'ytl="10" xbr="60" ybr="30"/></image></annotations>'
            ),
        ),
        (
            "annotations/instances.json",
            '{"images": [{"id": 1, "file_name": "a.png", "width": 200, "height": 100}], '
            '"annotations": [{"image_id": 1, "bbox": [40, 10, 20, 20]}]}',
        ),
        (
            "Annotations/a.xml",
            "<annotation><filename>a.png</filename><object><bndbox><xmin>40</xmin><ymin>10</ymin>"
            "<xmax>60</xmax><ymax>30</ymax></bndbox></object></annotation>",
        ),
        ("labels/a.txt", "0 0.25 0.2 0.1 0.2\r\n"),
    ],
)
def test_boxes_are_heads_only_when_the_user_says_so(tmp_path, file, content):
    _frames(tmp_path, "images/a.png")
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text(content)
    with pytest.raises(UserError, match="--boxes-are-heads"):
        require_sets(tmp_path)
    assert require_sets(tmp_path, boxes_are_heads=True)[0].images[0].heads_xy.tolist() == [[50, 20]]
