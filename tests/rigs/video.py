"""Real encoded video."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

FPS = 10


@dataclass(frozen=True)
class EncodedStream:
    folder: Path
    """A file for each frame."""
    codec: str
    frames: int
    fps: int


def encode_stream(folder, frames_bgr, codec="h264", fps=FPS, crf=21, pixels="yuv420p", key_every=None):
    """As a camera encodes: no B-frames, and a key frame with its headers every second."""
    import av  # Here, since the GPU tests run without it.

    encoder = av.CodecContext.create({"h264": "libx264", "h265": "libx265"}[codec], "w")
    encoder.height, encoder.width = frames_bgr[0].shape[:2]
    encoder.pix_fmt, encoder.time_base, encoder.framerate = pixels, Fraction(1, fps), fps
    settings = f"keyint={key_every or fps}:scenecut=0:repeat-headers=1" + (
        ":log-level=none" if codec == "h265" else ""
    )
    encoder.options = {
        "preset": "veryfast",
        "tune": "zerolatency",
        "crf": str(crf),
        f"x{codec[1:]}-params": settings,
    }
    packets = []
    for index, frame_bgr in enumerate(frames_bgr):
        frame = av.VideoFrame.from_ndarray(frame_bgr, "bgr24")
        frame.pts = index
        packets += encoder.encode(frame)
    for index, packet in enumerate(packets + encoder.encode(None)):
        (folder / f"{index:05}").write_bytes(bytes(packet))
    return EncodedStream(folder, codec, len(frames_bgr), fps)


def write_video(path, frames_bgr, fps=FPS, stamps=None, pixel_aspect=None, **metadata):
    """`stamps` are in frames."""
    import av

    options = {"movflags": "faststart"} if path.suffix.lower() == ".mp4" else {}
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream("libx264", fps, {"preset": "veryfast", "crf": "20", "g": str(fps)})
        container.metadata.update(metadata)
        if pixel_aspect:
            stream.codec_context.sample_aspect_ratio = pixel_aspect
        stream.codec_context.height, stream.codec_context.width = frames_bgr[0].shape[:2]
        for index, frame_bgr in enumerate(frames_bgr):
            frame = av.VideoFrame.from_ndarray(frame_bgr, "bgr24")
            frame.pts = stamps[index] if stamps else index
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path
