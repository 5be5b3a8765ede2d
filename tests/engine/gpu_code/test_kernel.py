import re
import subprocess
import sys
from functools import partial
from importlib.metadata import distribution
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdgauge_engine import kernel
from tests.rigs import fusion_cases
from tests.rigs.host_kernel import KERNEL_FOLDER

ENTRIES = [kernel.PLANAR, kernel.INTERLEAVED]
TOOLS = Path(distribution("nvidia-cuda-nvcc").locate_file("nvidia/cu13/bin"))


@given(
    st.tuples(st.integers(1, 4), st.integers(1, 70), st.integers(1, 24), st.integers(1, 24)),
    st.sampled_from(ENTRIES),
    st.sampled_from([0, 0, 1, 2, 4]),
    st.integers(0, 99),
)
def test_the_kernel_matches_float64_on_any_shape_and_alignment(host_kernel, shape, entry, offset, seed):
    fusion_cases.require_ordinary_and_extreme_values(
        partial(host_kernel.fuse, entry=entry, offset=offset), shape, seed
    )


@pytest.mark.parametrize("entry", ENTRIES)
def test_the_kernel_on_the_cases_that_a_gpu_gets(host_kernel, entry):
    fuse = partial(host_kernel.fuse, entry=entry)
    for shape in fusion_cases.SHAPES:
        fusion_cases.require_ordinary_and_extreme_values(fuse, shape)
    for shape in fusion_cases.SHAPES[1:3]:
        fusion_cases.require_nan_for_a_poisoned_cell_alone(fuse, shape)


def test_the_shipped_ptx_is_not_stale():
    script = Path(__file__).parents[3] / "scripts" / "make_ptx.py"
    assert subprocess.check_output([sys.executable, script], text=True) == kernel.ptx(), "Run make ptx."


def test_the_ptx_suits_cuda_12_drivers_and_takes_its_arguments_in_tensorrts_order(host_kernel):
    assert ".version 8.0\n.target sm_75" in kernel.ptx()
    for entry in ENTRIES:
        parameters, bound = re.search(
            rf"\.entry {entry.name}\((.*?)\)\s*\.maxntid (\d+)", kernel.ptx(), re.DOTALL
        ).groups()
        assert re.findall(r"\.param \.(\w+)", parameters) == ["u64", "u64", "u32", "u32", "u32", "u64"]
        assert int(bound) == kernel.THREADS_PER_BLOCK == host_kernel.library.threads_per_block()
    assert "ld.global.nc.v4" in kernel.ptx()


@pytest.mark.parametrize("architecture", [f"sm_{each}" for each in (75, 80, 86, 87, 89, 90, 100, 110, 120)])
def test_the_source_and_the_shipped_ptx_compile_without_spills(architecture, tmp_path):
    target = [f"-arch={architecture}", "-o", tmp_path / "kernel.cubin"]
    for command in (["nvcc", "-cubin", "-Xptxas=-v", "fusion.cu"], ["ptxas", "-v", "fusion.ptx"]):
        result = subprocess.run(
            [TOOLS / command[0], *command[1:], *target], cwd=KERNEL_FOLDER, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        assert re.findall(r"(\d+) bytes (?:stack frame|spill stores|spill loads)", result.stderr) == ["0"] * 6
