import pytest

from crowdgauge.capture.containers import is_cut_short
from tests.rigs.video import write_video


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".avi"])
def test_a_file_is_cut_short_only_when_it_is(crowd_frames, tmp_path, suffix):
    path = write_video(tmp_path / f"film{suffix}", crowd_frames[:5])
    whole = path.read_bytes()
    for content, cut in [(whole, False), (whole + b"\xff" * 40, False), (whole[: len(whole) // 2], True)]:
        path.write_bytes(content)
        assert is_cut_short(path) is cut
