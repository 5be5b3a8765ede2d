"""Checks and trains on a GPU machine that has no network, and only PyTorch, timm, ONNX and OpenCV.

Here:   python scripts/offline_gpu.py pack PARTS DATA… [--python 3.12] [--weights]
There:  python scripts/offline_gpu.py run PARTS WORK [--minutes 8] [-- train's arguments]

Take this repository and the parts over, in as many trips as it takes. Each DATA folder is then WORK/NAME.
Run it again to go on training. Bring the model in WORK/run back, and give it to `crowdgauge train --finish`,
with the same arguments.
"""

import argparse
import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WHEELS = (
    "av",
    "hypothesis",
    "jinja2",
    "onnxscript",
    "paho-mqtt",
    "platformdirs",
    "prometheus-client",
    "pydantic",
    "pytest",
    "pytest-timeout",
    "rich",
    "scipy",
    "tensorboard",
    "typer",
)
THEIRS = ("numpy-", "onnx-", "pillow-")
"""The machine's own PyTorch was built against its own."""
WEIGHTS = ("resnet18.a1_in1k", "vgg16.tv_in1k", "vit_small_patch14_reg4_dinov2.lvd142m")
PART_BYTES = 48 << 20


def pack(parts: Path, data: list[Path], python: str, weights: bool) -> None:
    parts.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as whole:
        wheels, hub = Path(scratch, "wheels"), Path(scratch, "hub")
        platforms = [f"--platform=manylinux{each}_x86_64" for each in ("2014", "_2_28")]
        download = [
            "download",
            "--quiet",
            "--only-binary=:all:",
            f"--python-version={python}",
            *platforms,
            "-d",
            wheels,
        ]
        subprocess.run([sys.executable, "-m", "pip", *download, *WHEELS], check=True)
        for name in WEIGHTS if weights else ():
            from huggingface_hub import hf_hub_download

            hf_hub_download(f"timm/{name}", "model.safetensors", cache_dir=hub)
        with tarfile.open(fileobj=whole, mode="w") as archive:
            for folder in (wheels, *[hub] * weights, *map(Path.resolve, data)):
                archive.add(
                    folder,
                    folder.name,
                    filter=lambda each: None if Path(each.name).name.startswith(THEIRS) else each,
                )
        total = -(-whole.tell() // PART_BYTES)
        whole.seek(0)
        for number, piece in enumerate(iter(partial(whole.read, PART_BYTES), b""), 1):
            (parts / f"{number:03}-of-{total:03}.part").write_bytes(piece)
    print(f"{total} parts are in {parts}.")


def unpack(parts: Path, work: Path) -> None:
    found = sorted(parts.glob("*.part"))
    if not found or len(found) != int(found[0].stem[-3:]):
        sys.exit(
            f"Not all parts are in {parts} yet: it has {', '.join(each.stem for each in found) or 'none'}."
        )
    with tarfile.open(fileobj=io.BytesIO(b"".join(map(Path.read_bytes, found)))) as archive:
        archive.extractall(work, filter="data")
    wheels = sorted(work.glob("wheels/*.whl"))
    subprocess.run(
        [
            sys.executable,
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-index",
            "--no-deps",
            "--target",
            work / "packages",
            *wheels,
        ],
        check=True,
    )
    shutil.rmtree(work / "wheels")


def run(parts: Path, work: Path, minutes: float, training: list[str]) -> int:
    """The checks run the first time only. Training goes ahead whatever they find."""
    paths = [work / "packages", ROOT, *(ROOT / each for each in ("app", "assets", "engine", "training"))]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(map(str, paths)),
        "OPENBLAS_NUM_THREADS": "1",  # Each core already has a process that makes crops.
        "HF_HUB_CACHE": str(work / "hub"),
    }
    commands = [(["crowdgauge_training", *training, "--run-dir=run", f"--minutes={minutes}"], work)] * bool(
        training
    )
    if not (work / "packages").exists():
        unpack(parts, work)
        commands[:0] = [
            (["pytest", "-m", "gpu", "-q", "-p", "no:cacheprovider"], ROOT),
            (["benchmarks.gpu"], ROOT),
        ]
    codes = {
        words[0]: subprocess.run([sys.executable, "-m", *words], cwd=folder, env=environment).returncode
        for words, folder in commands
    }
    print(*(f"{name}: {'failed' if code else 'done'}" for name, code in codes.items()), sep="\n")
    return int(any(codes.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("command", choices=("pack", "run"))
    parser.add_argument("parts", type=Path)
    parser.add_argument("folders", type=Path, nargs="*", help="DATA to pack, or the WORK folder")
    parser.add_argument(
        "--python", default=f"{sys.version_info.major}.{sys.version_info.minor}", help="that machine's"
    )
    parser.add_argument("--weights", action="store_true", help="also fetch the pretrained front ends")
    parser.add_argument("--minutes", type=float, default=8)
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    given = parser.parse_intermixed_args(sys.argv[1:split])
    if given.command == "pack":
        pack(given.parts, given.folders, given.python, given.weights)
    elif len(given.folders) == 1:
        sys.exit(run(given.parts, given.folders[0].resolve(), given.minutes, sys.argv[split + 1 :]))
    else:
        parser.error("run takes PARTS and one WORK folder")


if __name__ == "__main__":
    main()
