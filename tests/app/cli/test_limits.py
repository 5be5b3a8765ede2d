import json
import shutil

import pytest

from crowdgauge.venue.loading import load_venue
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import read_image
from crowdgauge_training.labels import require_sets

CAMERA = "[[camera]]\nname = 'gate {}'\nsource = '0'\n"
ZONE = "[[camera.zone]]\nname = '{}'\npolygon = [[0, 0], [1, 0], [1, 1]]\n"


@pytest.mark.parametrize(
    ("name", "read", "limit"),
    [
        ("venue.toml", load_venue, "1 MB"),
        ("photo.jpg", read_image, "500 MB"),
        ("points.csv", lambda path: require_sets(path.parent), "50 MB"),
        ("export.json", lambda path: require_sets(path.parent), "50 MB"),
    ],
)
def test_a_huge_file_is_refused_unread(tmp_path, name, read, limit):
    with (tmp_path / name).open("wb") as file:
        file.truncate(5 * 10**9)
    with pytest.raises(UserError, match=f"larger than the limit of {limit}"):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("".join(map(CAMERA.format, range(257))), "256 cameras"),
        (CAMERA + "".join(map(ZONE.format, range(2001))), "2,000 zones"),
        ("hours = " + "[" * 5000, "nest too deeply"),
    ],
    ids=["cameras", "zones", "brackets"],
)
def test_a_venue_past_a_limit_is_refused(tmp_path, text, message):
    (tmp_path / "venue.toml").write_text(f"version = 1\n{text}")
    with pytest.raises(UserError, match=message):
        load_venue(tmp_path / "venue.toml")


def test_a_labelme_point_without_a_label_is_a_head(tmp_path, labels):
    shutil.copy(labels / "10.jpg", tmp_path)
    shapes = [{"label": label, "shape_type": "point", "points": [[5, 5]]} for label in (None, "head", 7)]
    (tmp_path / "10.json").write_text(json.dumps({"imagePath": "10.jpg", "shapes": shapes}))
    assert len(require_sets(tmp_path)[0].images[0].heads_xy) == 3
