import shutil

import cv2
import numpy as np
import pytest
from scipy.io import savemat

from crowdgauge_engine.errors import UserError
from crowdgauge_training.evaluation import evaluate
from crowdgauge_training.labels import require_sets
from crowdgauge_training.learning.corpus import load_corpus
from crowdgauge_training.recipes import RECIPES


@pytest.fixture
def folder(tmp_path):
    for name in ("a.jpg", "é b.jpg", "unlabelled.jpg"):
        cv2.imencode(".jpg", np.zeros((48, 64, 3), np.uint8))[1].tofile(tmp_path / name)
    return tmp_path


def heads(folder):
    (found,) = require_sets(folder)
    return {image.path.name: image.heads_xy.tolist() for image in found.images}


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\nimage;x;y\na.jpg;1.5;2\né b.jpg;;\na.jpg;1.5;2\n",
        "image,x,y\na.jpg,1.5,2\né b.jpg,,\na.jpg,1.5,2\n",
        "\ufeffImage;X;Y\r\na.jpg;1,5;2\r\n;;\r\né b.jpg;;\r\na.jpg;1,5;2",
        'y, x, image, note\n2, 1.5, "a.jpg", tall\n\n2, 1.5, a.jpg\n,,e\u0301 b.jpg\n',
    ],
)
def test_points_csv_as_people_save_it(folder, text):
    (folder / "points.csv").write_bytes(text.encode())
    assert heads(folder) == {"a.jpg": [[1.5, 2], [1.5, 2]], "é b.jpg": []}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a.jpg,1,2\n", "first row"),
        (b"image,x,y\nb.jpg,1,2\n", "line 2: there is no image"),
        (b"image,x,y\na.jpg,1,\n", "line 2"),
        (b"image,x,y\na.jpg,nan,1\n", "line 2"),
        (b"image,x,y\na.jpg,1,5,2,5\n", "more cells"),
        ("image,x,y\né b.jpg,,\n".encode("cp1252"), "UTF-8"),
        (b'image,x,y\na.jpg,"1,200",5\n', "ambiguous"),
        (b"image;x;y\na.jpg;1.234;412,5\n", "ambiguous"),
        (b"image,x,y\n", "no labels"),
    ],
)
def test_a_faulty_points_csv_names_its_fault(folder, content, cause):
    (folder / "points.csv").write_bytes(content)
    with pytest.raises(UserError, match=cause):
        require_sets(folder)


def test_a_point_beyond_the_edge_is_counted_and_reported(folder, counter):
    (folder / "points.csv").write_text("image,x,y\na.jpg,1090,2\na.jpg,3,3\n")
    result = evaluate(counter, require_sets(folder)[0].images)
    assert (result.mean_labelled, result.points_outside) == (2, 1)


@pytest.mark.parametrize(("part", "truth"), [("part_A", "ground_truth"), ("part_A_final", "ground-truth")])
def test_shanghaitech_is_read_and_a_copy_of_a_test_image_is_left_out(tmp_path, part, truth):
    for split, seeds in [("train_data", range(6)), ("test_data", [3, 99])]:
        for name in ("images", truth):
            (tmp_path / part / split / name).mkdir(parents=True)
        for seed in seeds:
            pixels = np.random.default_rng(seed).integers(0, 256, (8, 8, 3), np.uint8)
            size_wh = (96, 64) if split == "test_data" else (192, 128)
            cv2.imwrite(tmp_path / part / split / "images" / f"IMG_{seed}.jpg", cv2.resize(pixels, size_wh))
            info = {"location": np.full((seed + 1, 2), 9.0), "number": seed + 1}
            savemat(tmp_path / part / split / truth / f"GT_IMG_{seed}.mat", {"image_info": [[info]]})
    said = []
    corpus = load_corpus(require_sets(tmp_path), None, RECIPES["smoke"], said.append)
    assert sorted(len(picture.heads_xy) for picture in corpus.crowds + corpus.validation) == [1, 2, 3, 5, 6]
    assert len(corpus.validation) == 1
    assert "IMG_3.jpg" in said[0]


def test_sets_below_a_test_folder_are_test_sets(folder, tmp_path_factory):
    (folder / "points.csv").write_text("image,x,y\na.jpg,3,3\n")
    root = tmp_path_factory.mktemp("sets")
    for split in ("test", "train"):
        shutil.copytree(folder, root / split / "gate")
    assert [found.split for found in require_sets(root)] == ["test", "train"]
