import json
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial import KDTree

from crowdgauge_engine.bundle import load_bundle, shipped_models
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import read_image
from crowdgauge_training import command
from crowdgauge_training.evaluation import Evaluation, FrameResult, Verdict
from crowdgauge_training.labels import points_csv, require_sets
from crowdgauge_training.labels.proposals import propose_heads
from crowdgauge_training.simulation.venue import SimulatedVenue
from crowdgauge_training.tuning import plan
from crowdgauge_training.tuning.collection import FramePicker
from tests.rigs.program import run, started


def evaluation(*pairs):
    frames = [FrameResult(image="f", labelled=labelled, counted=counted) for labelled, counted in pairs]
    return Evaluation(model="m", fingerprint="", frames=frames)


def test_the_figures_and_a_verdict_that_recommends_only_a_clear_gain():
    before = evaluation((10, 6), (20, 22), (30, 30))
    assert (before.mae, before.rmse, before.bias, before.r2) == pytest.approx(
        (2, (20 / 3) ** 0.5, -2 / 3, 0.9)
    )
    assert "3 frames are few" in before.caveats()[0]
    assert evaluation((5, 4), (5, 6)).r2 is None
    lucky = Verdict(
        before=evaluation(*[(9, 10)] * 3, (9, 18)),
        after=evaluation(*[(9, 11.5)] * 4),
        path="",
        scale=1,
        trained_on=9,
    )
    assert not lucky.recommended
    for counted, advice in ((6.3, "Not recommended"), (9, "Recommended")):
        after = evaluation((10, counted), (20, 22), (30, 30))
        assert Verdict(before=before, after=after, path="", scale=1, trained_on=9).advice().startswith(advice)


def test_the_picker_spreads_over_crowd_light_and_time_and_never_overwrites(tmp_path):
    rng, picker = np.random.default_rng(0), FramePicker(10)
    for second in range(300):
        people, light = 90 if second == 77 else 20 + rng.normal(), 40 if 200 < second < 205 else 160
        frame_bgr = rng.integers(light - 30, light + 30, (36, 64, 3), np.uint8)
        picker.offer(frame_bgr, people, second, f"{second}")
        picker.offer(frame_bgr, people, second + 0.5, "the same again")
    (tmp_path / "77.jpg").write_text("somebody's")
    for _ in range(2):
        picker.save(tmp_path)
    seconds = sorted(int(path.stem.partition("-")[0]) for path in tmp_path.iterdir() if path.stem != "77")
    assert (len(seconds), 77 in seconds, any(200 < each < 205 for each in seconds)) == (10, True, True)
    assert np.diff([0, *seconds, 300]).max() < 100
    assert (tmp_path / "77.jpg").read_text() == "somebody's"


def test_proposals_lie_on_the_heads(counter):
    venue = SimulatedVenue()
    truth_xy, proposed_xy = venue.heads_xy(30), propose_heads(counter.density(venue.frame(30)), (1280, 720))
    assert len(proposed_xy) == pytest.approx(len(truth_xy), rel=0.1)
    assert np.mean(KDTree(proposed_xy).query(truth_xy)[0] < 6) > 0.9


def test_frames_are_held_out_that_no_model_has_learned_and_too_few_are_refused(labels):
    images = require_sets(labels)[0].images
    to_learn, held_out = plan.split(images, {image.digest() for image in images[:4]})
    assert (len(to_learn), len(held_out), set(held_out) & {*to_learn, *images[:4]}) == (5, 3, set())
    sparse = [
        replace(image, heads_xy=image.heads_xy[: 9 * (index < 3)]) for index, image in enumerate(images)
    ]
    assert sorted(len(image.heads_xy) for image in plan.split(sparse, ())[1]) == [0, 9, 9]
    with pytest.raises(UserError, match="at least 8 different labelled frames, and there are 7"):
        plan.split(images[:7] * 2, ())


def test_tiny_heads_get_a_larger_scale_and_ordinary_ones_keep_theirs(counter, tmp_path):
    venue = SimulatedVenue(5)
    for shrink, expected in ((1, {1}), (4, {1.5, 2})):
        size_wh = (1280 // shrink, 720 // shrink)
        tile = cv2.resize(venue.frame(60), size_wh, interpolation=cv2.INTER_AREA)
        repeats = max(shrink // 2, 1) + (shrink > 1)
        cv2.imwrite(tmp_path / "wide.png", np.tile(tile, (repeats, repeats, 1)))
        heads_xy = [
            venue.heads_xy(60) / shrink + np.multiply(at, size_wh) for at in np.ndindex(repeats, repeats)
        ]
        points_csv.write_points(tmp_path / "points.csv", {tmp_path / "wide.png": np.concatenate(heads_xy)})
        assert plan.best_scale(counter, require_sets(tmp_path)[0].images) in expected


def test_a_killed_run_harms_nothing_and_a_finished_one_knows_what_it_learned(labels, tmp_path, strace):
    out = shutil.copy(shipped_models()["haf-lite"], tmp_path / "<gate>.cgmodel")
    before = {path: path.read_bytes() for path in (out, *labels.iterdir())}
    with started("finetune", labels, "--out", out) as tuning:
        next(line for line in tuning.stdout if line.startswith("Learning from 5 frames"))
    assert {path: path.read_bytes() for path in (*tmp_path.glob("*.*"), *labels.iterdir())} == before

    result = strace.run("finetune", labels, "--out", out, "--steps", 2, "--scale", 0.5)
    assert result.returncode == 0, result.stderr
    assert strace.destinations() == set()
    for expected in ("Before, haf-lite: MAE", "After, <gate>: MAE", "3 frames are few", "ecommended"):
        assert expected in result.stdout
    assert "<gate>" not in (tmp_path / "<gate>.cgmodel.html").read_text()
    assert (tmp_path / "<gate>-earlier-1.cgmodel").read_bytes() == before[out]
    assert load_bundle(out).card.working_sizes.scale == 0.5
    figures = json.loads(
        run("evaluate", labels, "--model", out, "--json", "--report", tmp_path / "all.html").stdout
    )
    assert (figures["images"], sum(frame["learned"] for frame in figures["frames"]), "r2" in figures) == (
        8,
        5,
        True,
    )
    assert "trained on 5 of these 8 frames" in (tmp_path / "all.html").read_text()
    assert "needed to go back to" in run("finetune", labels, "--model", out, "--out", out).stderr


def test_without_the_training_packages_it_says_how_to_get_them(monkeypatch):
    monkeypatch.setattr(command, "find_spec", lambda name: name != "torch")
    with pytest.raises(UserError, match=r"pip install .\.\[train\]"):
        command.require_training_packages()


def test_collect_picks_from_a_recording(crowd_video, tmp_path):
    result = run("collect", crowd_video, "--out", tmp_path / "frames", "--frames", 5)
    assert result.stdout.startswith("5 frames with about")
    assert [read_image(path).shape for path in (tmp_path / "frames").iterdir()] == [(360, 640, 3)] * 5


@pytest.mark.parametrize(
    ("labelled", "errors", "why"),
    [
        (30, [1, 2, 1], "at least 5"),
        (30, [0, 9, 1, 12, 0], "only to within 7"),
        (0, [0, 0, 0, 0, 0], "with people in them"),
        (30, [1, -2, 3, 1, 2], None),
    ],
)
def test_an_error_verifies_a_camera_only_once_it_is_sure_enough(labelled, errors, why):
    frames = [FrameResult(image="", labelled=labelled, counted=labelled + error) for error in errors]
    said = Evaluation(model="m", fingerprint="", frames=frames).why_inconclusive()
    assert why in said if why else said is None
