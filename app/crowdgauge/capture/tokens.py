"""Tells a random token, which may be all that guards a stream, from a path that somebody has named."""

import re

_SURELY = re.compile(r"(?i)[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{16}|\d{10}")
_CAMERA_TERMS = re.compile(
    r"(?i)[hx]26[45]|m?jpe?g|mpe?g4?|mp4|rtsp|https?|sdp|cgi|hls|ptz|cctv|\d{3,4}(x\d{3,4}|p)(?!\d)"
)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_SHORTEST = 10
_ODDITY = dict.fromkeys("eatoin", -0.75) | dict.fromkeys("bfgpwy", 0.6) | dict.fromkeys("kv", 1.2)
_ODDITY |= dict.fromkeys("jqxz", 2.5) | dict.fromkeys("srlcm", -0.2)
"""About how much likelier a letter is in a token than in a name, as a logarithm."""


def is_token(text: str) -> bool:
    """A name is words, in common letters. A token is scraps, in any."""
    runs = re.findall(r"[A-Za-z\d]+", _CAMERA_TERMS.sub("/", text))
    pieces = [piece for run in runs for piece in _PIECE.findall(run)]
    letters = sum(_ODDITY.get(letter, 0) for letter in "".join(runs).lower())
    # Where a hyphen or an underscore parts two pieces, somebody chose to.
    breaks = len(pieces) - len(runs)
    words = sum(len(piece) > 2 and bool(re.search("(?i)[aeiou]", piece)) for piece in pieces)
    odd = letters + max(breaks - words, 0) > 2.5
    long = max(map(len, runs), default=0) >= _SHORTEST or (len(text) >= 16 and breaks >= 4)
    return bool(_SURELY.search(text)) or (long and odd) or breaks - words > 5
