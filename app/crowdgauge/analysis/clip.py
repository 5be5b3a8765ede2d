"""The annotated video: H.264 in MP4, as browsers and desktop players take it."""

import tempfile
from collections.abc import Generator
from fractions import Fraction
from itertools import takewhile
from pathlib import Path

import av

from crowdgauge.analysis.findings import Findings
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.files import require_writable
from crowdgauge_engine.frames import resize, size_wh

_RATE, _LONGEST_STILL_S = 10, 2


def require_clip_path(path: Path, recordings: list[Path]) -> None:
    if path.suffix.lower() != ".mp4" or path.resolve() in [each.resolve() for each in recordings]:
        raise UserError(f"{path}: the annotated video needs a name of its own that ends in .mp4.")
    require_writable(path)


def write_clip(
    findings: Findings, from_s: float, to_s: float, path: Path, *, private: bool
) -> Generator[float, None, None]:
    """Yields the share that is done. The file appears only once it is whole. A long gap is skipped."""
    require_clip_path(path, [each.path for each in findings.pieces])
    with tempfile.TemporaryDirectory(dir=path.resolve().parent, prefix=".saving-") as folder:
        with av.open(str(part := Path(folder, "part.mp4")), "w", options={"movflags": "faststart"}) as out:
            stream = out.add_stream("libx264", _RATE, {"preset": "veryfast", "crf": "24"})
            encoder, shown_s, last_s, stamp = stream.codec_context, 0.0, None, -1
            for frame in takewhile(lambda each: each.captured_s <= to_s, findings.frames(from_s, 1 / _RATE)):
                picture_bgr = findings.picture(frame, private=private)
                if last_s is None:
                    (encoder.width, encoder.height), encoder.pix_fmt = size_wh(picture_bgr), "yuv420p"
                shown_s += 0 if last_s is None else min(frame.captured_s - last_s, _LONGEST_STILL_S)
                picture = av.VideoFrame.from_ndarray(
                    resize(picture_bgr, (encoder.width, encoder.height)), "bgr24"
                )
                last_s, stamp = frame.captured_s, max(round(shown_s * _RATE), stamp + 1)
                picture.pts, picture.time_base = stamp, Fraction(1, _RATE)
                out.mux(stream.encode(picture))
                yield (last_s - from_s) / max(to_s - from_s, 1)
            if last_s is None:
                raise UserError("Nothing was recorded in that time.")
            out.mux(stream.encode(None))
        part.replace(path)
