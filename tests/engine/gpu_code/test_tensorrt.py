import json
import subprocess
import sys

import pytest

from crowdgauge_engine.backends.profiles import GENERAL, Profile
from crowdgauge_engine.backends.tensorrt_gpu.cache import CachedEngine, cache_folder

BUILT_FOR = {
    "graph_onnx": b"graph",
    "gpu": "H100",
    "tensorrt_version": "11.4",
    "kernel": "ptx",
    "profile": GENERAL,
}


def nvidias_answer(check):
    result = subprocess.run(
        [sys.executable, "-m", "tests.rigs.nvidia_checks", check], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout.splitlines()[-1])


def test_our_builder_builds_the_shipped_models_fp16_engines_with_tensorrt_rtx():
    found = nvidias_answer("build")
    assert min(found["plan_bytes"]) > 5e6
    assert found["shares"]
    assert all(0 <= share <= 1 for share in found["shares"])
    unreadable, impossible = found["refusals"]
    assert "could not read the network" in unreadable
    assert "could not build the engine" in impossible
    assert "no reason" not in impossible


def test_the_plugin_passes_nvidias_validation_and_launches_enough_threads():
    assert nvidias_answer("plugin") == {
        "validates": True,
        "output": ["FLOAT", [3, 1, 90, 161]],
        "launch": ["fuse_planar", 85, 128, [3, 64, 90 * 161]],
    }


@pytest.mark.parametrize(
    "change",
    [
        {"graph_onnx": b"other"},
        {"gpu": "L4"},
        {"tensorrt_version": "10.16"},
        {"kernel": ""},
        {"profile": Profile.for_cameras((1280, 720))},
    ],
)
def test_anothers_engine_is_never_used_even_under_this_ones_name(change):
    engine, other = CachedEngine(**BUILT_FOR), CachedEngine(**BUILT_FOR | change)
    other.write(b"plan")
    assert (other.read(), engine.read()) == (b"plan", None)
    other.path.rename(engine.path)
    assert engine.read() is None


def test_a_truncated_or_damaged_engine_is_never_used():
    engine = CachedEngine(**BUILT_FOR)
    engine.write(b"a long plan")
    assert list(cache_folder().iterdir()) == [engine.path]
    whole = engine.path.read_bytes()
    for content in (b"", whole[:10], whole[:-1], whole[:-1] + b"!"):
        engine.path.write_bytes(content)
        assert engine.read() is None
