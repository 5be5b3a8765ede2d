"""Fine-tuning on 20 Mall frames with default settings, and what it does to dense crowds.

Run `make benchmark-finetuning` with nothing else running. It needs the public data sets in ../shared/data.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from crowdgauge_engine.backends.openvino_cpu import OpenVinoBackend
from crowdgauge_engine.bundle import DEFAULT_MODEL, load_bundle
from crowdgauge_engine.counter import Counter
from crowdgauge_training.evaluation import evaluate
from crowdgauge_training.labels import points_csv, require_sets
from tests.rigs.program import run

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def twenty_frames(folder: Path, seed: int) -> None:
    images = require_sets(DATA / "mall" / "label")[0].images
    chosen = [images[index] for index in np.random.default_rng(seed).permutation(len(images))[:20]]
    heads = {Path(shutil.copy(image.path, folder)): image.heads_xy for image in chosen}
    points_csv.write_points(folder / points_csv.FILE_NAME, heads)


def measure(model: str | Path) -> None:
    bundle = load_bundle(model)
    counter, mall = Counter.on_cpu(bundle), require_sets(DATA / "mall" / "test")[0].images
    result = evaluate(counter, mall)
    dense = evaluate(counter, require_sets(DATA / "shanghaitech" / "part_A" / "test_data")[0].images, scale=1)
    exact = evaluate(Counter(bundle.card, OpenVinoBackend(bundle, exact=True)), mall[::2])
    change = np.mean(
        [abs(a.counted / b.counted - 1) for a, b in zip(result.frames[::2], exact.frames, strict=True)]
    )
    print(f"  Mall at scale {bundle.card.working_sizes.scale:g}: {result.figures()}")
    print(f"  Part A: {dense.figures()}")
    print(f"  {counter.backend.description} moves Mall's counts by {change:.2%}", flush=True)


def main() -> None:
    print(f"The shipped model, {os.cpu_count()} cores")
    measure(DEFAULT_MODEL)
    for seed in map(int, sys.argv[1:] or range(3)):
        with tempfile.TemporaryDirectory() as name:
            twenty_frames(Path(name), seed)
            out, start_s = Path(name, "tuned.cgmodel"), time.monotonic()
            result = run("finetune", name, "--out", out, "--seed", seed, check=True)
            print(f"Seed {seed}, in {time.monotonic() - start_s:.0f} s. {result.stdout.splitlines()[-1]}")
            print(*(f"  {line}" for line in result.stderr.splitlines() if line.startswith("INT8")))
            measure(out)


if __name__ == "__main__":
    main()
