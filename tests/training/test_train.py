import json
import os
import socket
import subprocess
import sys

import cv2
import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from crowdgauge_engine.bundle import load_bundle
from crowdgauge_engine.counter import Counter
from crowdgauge_training.learning.export import from_bundle
from crowdgauge_training.simulation.venue import SimulatedVenue
from tests.rigs.program import run, started, wait_for

ONE_CPU_THREAD = {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    folder, venue, rows = tmp_path_factory.mktemp("labels"), SimulatedVenue(5), ["image,x,y"]
    for time_s in range(10, 90, 10):
        cv2.imwrite(folder / f"{time_s}.jpg", venue.frame(time_s)[::4, ::4])
        rows += [f"{time_s}.jpg,{x / 4},{y / 4}" for x, y in venue.heads_xy(time_s)]
    (folder / "points.csv").write_text("\n".join(rows))
    return folder


@pytest.fixture(scope="module")
def finished_run(labels, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    result = run("train", labels, "--recipe", "smoke", "--run-dir", folder, env=os.environ | ONE_CPU_THREAD)
    assert result.returncode == 0, result.stderr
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
    assert "Resuming after step 20" in run(*command).stderr
    resumed, unbroken = (torch.load(each / "state.pt")["network"] for each in (tmp_path, finished_run))
    torch.testing.assert_close(resumed, unbroken, rtol=0, atol=0)


def test_a_run_is_not_resumed_with_another_seed(finished_run, labels):
    result = run("train", labels, "--recipe", "smoke", "--run-dir", finished_run, "--seed", 1)
    assert result.returncode == 1
    assert "another seed" in result.stderr


def test_a_bundle_gives_back_the_trained_network(finished_run):
    restored = from_bundle(load_bundle(finished_run / "my-smoke.cgmodel")).state_dict()
    for name, trained in load_file(finished_run / "best.safetensors").items():
        if trained.is_floating_point():
            torch.testing.assert_close(restored[name], trained, rtol=1e-3, atol=1e-6)


def test_the_shipped_model_counts_in_openvino_as_in_torch():
    frame_bgr = SimulatedVenue().frame(60)
    with torch.no_grad():
        expected = from_bundle(load_bundle())(torch.from_numpy(frame_bgr)[None])[0, 0].numpy()
    cells = Counter.open().density(frame_bgr).cells
    assert cells.sum() == pytest.approx(expected.sum(), rel=0.03)
    assert np.corrcoef(cells.ravel(), expected.ravel())[0, 1] > 0.99


def test_torchrun_trains_in_two_processes(labels, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    launcher = f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    job = ["-m", "crowdgauge_training", labels, "--recipe", "smoke", "--steps", "6", "--run-dir", tmp_path]
    environment = os.environ | ONE_CPU_THREAD | {"GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run([sys.executable, *launcher.split(), *job], env=environment, check=True)
    assert "10 steps, seed 0; 2 × cpu" in load_bundle(tmp_path / "my-smoke.cgmodel").card.training


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs an NVIDIA GPU")
def test_a_gpu_is_used_with_mixed_precision(labels, tmp_path):
    from crowdgauge_training.learning.checkpoints import RunFolder
    from crowdgauge_training.learning.corpus import load_corpus
    from crowdgauge_training.learning.processes import joined_process
    from crowdgauge_training.learning.trainer import Trainer
    from crowdgauge_training.recipes import RECIPES

    corpus = load_corpus([labels], None, RECIPES["smoke"], print)
    with joined_process() as process:
        results = list(Trainer(RECIPES["smoke"], corpus, RunFolder(tmp_path, {}), process, 0).steps())
    assert process.device.type == "cuda"
    assert process.precision != torch.float32
    assert results[-1].validation.block_error < results[19].validation.block_error
