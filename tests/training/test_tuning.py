import json
import shutil
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from scipy.ndimage import center_of_mass
from scipy.spatial import KDTree

from crowdgauge_engine.bundle import load_bundle, shipped_models
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.frames import read_image
from crowdgauge_training import command
from crowdgauge_training.evaluation import Evaluation, FrameResult, Verdict
from crowdgauge_training.labels import points_csv, require_sets
from crowdgauge_training.labels.proposals import propose_heads
from crowdgauge_training.learning.ranges import fitted_range
from crowdgauge_training.simulation.venue import SimulatedVenue
from crowdgauge_training.tuning import plan
from crowdgauge_training.tuning.collection import FramePicker
from crowdgauge_training.tuning.job import planned
from crowdgauge_training.tuning.loop import Mapped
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


def test_a_teacher_labels_frames_for_either_model_and_verifies_nothing(labels, tmp_path):
    for path in sorted(labels.glob("*.jpg"))[:5]:
        shutil.copy(path, tmp_path)
    for model in ("haf-lite", "haf-dino"):
        options = ("--teacher", "haf-dino", "--model", model, "--steps", 2, "--scale", 0.5, "--json")
        result = run("finetune", tmp_path, "--out", tmp_path / "taught.cgmodel", *options)
        verdict = Verdict.model_validate_json(result.stdout)
        assert (verdict.trained_on, verdict.after.images, verdict.after.labelled_by) == (4, 1, "haf-dino")
        assert "both be wrong" in verdict.after.why_inconclusive()
        card = load_bundle(tmp_path / "taught.cgmodel").card
        assert (card.architecture, card.training_data[-1].terms[:26]) == (model, "model-labelled by haf-dino")
    for path in sorted(tmp_path.glob("*.jpg"))[:2]:
        path.unlink()
    assert (
        "at least 4 different frames"
        in run("finetune", tmp_path, "--out", tmp_path / "x.cgmodel", *options).stderr
    )


def test_labels_judge_where_there_are_enough_and_the_teacher_adds_the_other_frames(
    counter, labels, crowd_frames, tmp_path
):
    shutil.copytree(labels, tmp_path, dirs_exist_ok=True)
    for index in (0, 9):
        cv2.imwrite(tmp_path / f"unlabelled {index}.jpg", crowd_frames[index])
    job = planned(tmp_path, load_bundle(), counter, load_bundle("haf-dino"), 0.5, print)
    assert (len(job.labelled), len(job.model_labelled), job.before.labelled_by) == (5, 2, None)


def test_a_crop_of_a_teachers_map_keeps_its_people_on_their_heads():
    frame_bgr, cells, rng = (
        np.zeros((480, 640, 3), np.uint8),
        np.zeros((60, 80), np.float32),
        np.random.default_rng(0),
    )
    frame_bgr[240:256, 320:336], cells[30:32, 40:42] = 255, 0.25
    crops = [Mapped(frame_bgr, cells).crop(256, rng, (0.8, 1.25)) for _ in range(60)]
    whole = [(crop_bgr, target) for crop_bgr, target in crops if target.sum() > 0.9]
    assert len(whole) > 5
    for crop_bgr, target in whole:
        assert target.sum() == pytest.approx(1)
        assert np.array(center_of_mass(crop_bgr[..., 0])) / 8 == pytest.approx(
            np.add(center_of_mass(target), 0.45), abs=0.2
        )


def test_the_careful_models_uncorrected_proposals_do_not_verify_the_fast_one(careful, labels, tmp_path):
    copies = [Path(shutil.copy(path, tmp_path)) for path in labels.glob("*.jpg")]
    heads = {path: propose_heads(careful.density(read_image(path)), (320, 180)) for path in copies}
    points_csv.write_points(tmp_path / "points.csv", heads)
    result = Evaluation.model_validate_json(run("evaluate", tmp_path, "--model", "haf-lite", "--json").stdout)
    assert "Correct the proposed points" in result.why_inconclusive()


def test_a_fitted_range_holds_nine_in_ten_new_counts_of_any_size():
    rng = np.random.default_rng(0)
    counts = np.exp(rng.uniform(2, 7.5, (2, 600)))
    errors = rng.normal(0, counts**0.5 + 0.08 * counts)
    found = fitted_range(counts[0], counts[0] + errors[0])
    held = np.abs(errors[1]) <= [found.reach(each) for each in counts[1]]
    assert [held[counts[1] < 100].mean(), held[counts[1] > 100].mean()] == pytest.approx([0.9, 0.9], abs=0.05)
