"""Whether a video file is as long as it says. A decoder takes a file that was cut short for one that ended.

Its announced number of frames is no guide: a trimmed film, or one whose sound runs on, has fewer.
"""

from pathlib import Path
from typing import BinaryIO


def is_cut_short(path: Path) -> bool:
    """False for formats that declare no length, such as MPEG-TS and bare streams."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(128)
        if head[4:8] == b"ftyp":
            return _mp4_length(file, size) > size
    if head.startswith(b"RIFF"):
        return size < 8 + int.from_bytes(head[4:8], "little") < 2**32
    return head.startswith(b"\x1a\x45\xdf\xa3") and _matroska_length(head) > size


def _mp4_length(file: BinaryIO, size: int) -> int:
    end = 0
    while end + 8 <= size:
        file.seek(end)
        box = file.read(16)
        length = int.from_bytes(box[8:] if box[:4] == b"\0\0\0\1" else box[:4])
        # Zero means "to the end of the file", and some phones append data that is no box.
        if length < 8 or not box[4:8].isalnum():
            break
        end += length
    return end


def _matroska_length(head: bytes) -> int:
    before, segment, after = head.partition(b"\x18\x53\x80\x67")
    if not after:
        return 0
    width = 9 - after[0].bit_length()
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(after[:width]) & unknown
    return 0 if length == unknown else len(before + segment) + width + length
