import json
import os
import subprocess
import sys
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from crowdgauge_engine.backends.openvino_cpu import OpenVinoBackend
from crowdgauge_engine.bundle import Bundle, load_bundle
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.network.weights import from_bundle
from crowdgauge_training.labels import require_sets
from crowdgauge_training.learning.bundling import with_int8_if_faithful
from crowdgauge_training.learning.equalising import equalise
from crowdgauge_training.learning.export import to_onnx
from crowdgauge_training.learning.folds import split_off
from crowdgauge_training.learning.optimiser import learning_rate
from crowdgauge_training.learning.run import Job, cross_validate
from crowdgauge_training.learning.validation import Validation
from crowdgauge_training.recipes import RECIPES
from crowdgauge_training.simulation.venue import SimulatedVenue
from tests.rigs.program import free_port, run, started, wait_for
from tests.rigs.strace import Strace

ONE_CPU_THREAD = {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}


@pytest.fixture(scope="module")
def finished_run(labels, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    strace = Strace(tmp_path_factory.mktemp("strace"))
    result = strace.run(
        "train", labels, "--recipe", "smoke", "--run-dir", folder, env=os.environ | ONE_CPU_THREAD
    )
    assert result.returncode == 0, result.stderr
    assert strace.destinations() == set()
    assert "Step 40/40" in result.stderr
    assert result.stdout == f"{folder / 'my-smoke.cgmodel'}\n"
    return folder


def test_training_lowers_the_loss_and_gives_a_model_that_evaluates(finished_run, labels):
    curves = EventAccumulator(str(finished_run / "curves")).Reload()
    before, after = (event.value for event in curves.Scalars("validation/block_error"))
    assert after < before
    result = run("evaluate", labels, "--json", "--model", finished_run / "my-smoke.cgmodel")
    figures = json.loads(result.stdout)
    assert (figures["images"], figures["model"]) == (8, "my-smoke")
    assert figures["rmse"] >= figures["mae"] >= abs(figures["bias"])


def test_a_killed_run_resumes_to_the_very_same_weights(finished_run, labels, tmp_path, monkeypatch):
    for name, value in ONE_CPU_THREAD.items():
        monkeypatch.setenv(name, value)
    command = ("train", labels, "--recipe", "smoke", "--run-dir", tmp_path)
    with started(*command):
        wait_for((tmp_path / "state.pt").exists, 120)
    with started(*command) as training:
        assert "Resuming after step 20" in "".join(
            takewhile(lambda line: "Exporting" not in line, training.stdout)
        )
    resumed, unbroken = (torch.load(each / "state.pt")["network"] for each in (tmp_path, finished_run))
    torch.testing.assert_close(resumed, unbroken, rtol=0, atol=0)


def test_a_run_is_not_resumed_with_another_seed(finished_run, labels):
    result = run("train", labels, "--recipe", "smoke", "--run-dir", finished_run, "--seed", 1)
    assert result.returncode == 1
    assert "another seed" in result.stderr


def test_one_odd_picture_does_not_choose_the_checkpoint():
    heads, usual = torch.full((50,), 200.0), torch.linspace(-20, 20, 50)
    fair = Validation.of(heads, usual, torch.full((50,), 2.5))
    better_but_for_one = Validation.of(
        heads, torch.cat([usual[:-1], torch.tensor([1500])]), torch.tensor([2.0] * 49 + [80])
    )
    biased = Validation.of(heads, usual - 20, torch.full((50,), 2.5))
    assert better_but_for_one.block_error > fair.block_error
    assert better_but_for_one.score < fair.score < biased.score


def test_a_bundle_gives_back_the_trained_network(finished_run):
    restored = from_bundle(load_bundle(finished_run / "my-smoke.cgmodel")).state_dict()
    for name, trained in load_file(finished_run / "best.safetensors").items():
        if trained.is_floating_point():
            torch.testing.assert_close(restored[name], trained, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("name", ["haf-lite", "haf-vgg16"])
def test_new_weights_in_a_parents_graph_count_as_in_torch(name, crowd_frames):
    parent, frame_bgr = load_bundle(name), crowd_frames[0][160:256, 256:384].copy()
    network, generator = from_bundle(parent), torch.Generator().manual_seed(0)
    with torch.no_grad():
        before = network(torch.from_numpy(frame_bgr)[None])[0, 0].numpy()
        for tensor in filter(torch.is_floating_point, network.state_dict().values()):
            tensor *= 1 + torch.rand(tensor.shape, generator=generator) / 10
        expected = network(torch.from_numpy(frame_bgr)[None])[0, 0].numpy()
    (cells,) = OpenVinoBackend(Bundle(parent.card, to_onnx(network, parent)), exact=True).infer([frame_bgr])
    assert np.abs(cells - expected).sum() < 0.01 * np.abs(before - expected).sum()


def test_a_transformer_that_is_equalised_and_stored_in_eight_bits_counts_as_before(crowd_frames):
    parent, frames_bgr = (
        load_bundle("haf-dino"),
        [each[64:336, 160:464].copy() for each in crowd_frames[::10]],
    )
    network = from_bundle(parent)
    with torch.no_grad():
        for block in network.front_end.blocks:
            block.norm2.weight[7] *= 30
            block.norm2.bias[7] *= 30
            block.mlp.fc1.weight[:, 7] /= 30
        expected = network(torch.from_numpy(np.stack(frames_bgr)))[:, 0].numpy()
        equalise(network, frames_bgr)
        np.testing.assert_allclose(network(torch.from_numpy(np.stack(frames_bgr)))[:, 0], expected, atol=1e-3)
    bundle = with_int8_if_faithful(
        Bundle(parent.card, to_onnx(network, parent)), frames_bgr, frames_bgr, print
    )
    assert bundle.digest() != parent.digest()
    backend = OpenVinoBackend(bundle)
    assert backend.description.endswith("INT8")
    assert np.sum(backend.infer(frames_bgr)) == pytest.approx(expected.sum(), rel=0.015)


def test_the_shipped_model_counts_in_openvino_as_in_torch():
    frame_bgr = SimulatedVenue().frame(60)
    with torch.no_grad():
        expected = from_bundle(load_bundle())(torch.from_numpy(frame_bgr)[None])[0, 0].numpy()
    cells = Counter.open().density(frame_bgr).cells
    assert cells.sum() == pytest.approx(expected.sum(), rel=0.03)
    assert np.corrcoef(cells.ravel(), expected.ravel())[0, 1] > 0.99


def test_two_processes_go_on_from_a_model_with_what_that_has_learned(finished_run, labels, tmp_path):
    port = free_port()
    launcher = f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    job = ["-m", "crowdgauge_training", labels, "--recipe", "smoke", "--steps", "1", "--run-dir", tmp_path]
    models = ("--from", "haf-lite", "--teacher", "haf-lite")
    environment = os.environ | ONE_CPU_THREAD | {"GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run([sys.executable, *launcher.split(), *job, *models], env=environment, check=True)
    inherited, fresh = (load_bundle(each / "my-smoke.cgmodel").card for each in (tmp_path, finished_run))
    assert inherited.training.startswith(f"{load_bundle().card.training}; then recipe smoke, 5 steps")
    assert f"seed 0, taught by haf-lite {load_bundle().digest()[:12]}; 2 × cpu" in inherited.training
    assert set(load_bundle().card.training_data) < set(inherited.training_data)
    kernel = "front_end.stem.0.weight"
    before, after = (
        from_bundle(load_bundle()).state_dict()[kernel],
        load_file(tmp_path / "best.safetensors")[kernel],
    )
    assert torch.cosine_similarity(before.flatten(), after.flatten(), 0) > 0.99
    assert "then" not in fresh.training


def test_the_papers_recipe_cross_validates_with_each_image_held_out_once(labels, tmp_path, capsys):
    sets = require_sets(labels)
    splits = [split_off(sets, fold, 3, 0) for fold in range(3)]
    assert sorted(image.path for _, held in splits for image in held.images) == sorted(labels.glob("*.jpg"))
    assert all(
        len({*rest.images, *held.images}) == len(rest.images + held.images) == 8 for rest, held in splits
    )
    recipe = replace(RECIPES["smoke"], as_in_the_paper=True, steps=3, finishing_steps=0)
    cross_validate(Job(sets, None, "paper", recipe, 0, tmp_path, Path("m.cgmodel")), 2)
    errors = [load_bundle(tmp_path / f"fold-{fold}/m.cgmodel").card.measured_errors[-1] for fold in (1, 2)]
    assert f"All folds: 8 images, MAE {np.mean([each.mae for each in errors]):.1f}" in capsys.readouterr().out


def test_the_papers_rate_halves_every_hundred_epochs():
    rates = [learning_rate(RECIPES["paper"], step, 80) for step in (0, 999, 1000, 2000)]
    assert rates == [1e-4, 1e-4, 5e-5, 2.5e-5]
