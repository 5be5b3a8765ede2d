"""The files of one camera's recording, each at its true time."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

from crowdgauge.capture.containers import facts_of
from crowdgauge.capture.recording import video_frames
from crowdgauge.capture.shape import Shape
from crowdgauge.capture.wire import CapturedFrame
from crowdgauge.clock import duration_text, local_time, typed_time, unix_times
from crowdgauge_engine.errors import UserError

_IN_NAME = re.compile(
    r"(?<!\d)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[-_T ]| at "
    r"|--)?(\d\d)[-_.:h]?(\d\d)(?:[-_.:m]?(\d\d)(?:\d{3})?)?(?!\d)(Z\b)?"
)
_EARLIEST_S, _ABUTTING_S, _MOST_OVERLAP_S = 10**9, 5, 60


class StartUnknown(UserError):
    pass


@dataclass(frozen=True)
class Piece:
    path: Path
    start_s: float
    duration_s: float
    dated_by: str

    @property
    def end_s(self) -> float:
        return self.start_s + self.duration_s

    def __str__(self) -> str:
        start = f"{local_time(self.start_s):%a %Y-%m-%d %H:%M:%S %Z}"
        return (
            f"{self.path.name} starts at {start}, {self.dated_by}, and "
            f"lasts {duration_text(self.duration_s)}."
        )


def dated(
    paths: Sequence[Path], start: str | None = None, say: Callable[[str], object] = print
) -> list[Piece]:
    """In order of time. With a `start`, pieces that have times of their own keep their distances."""
    given_s, pieces, stated = start and typed_time(start, "The start"), [], []
    for path in dict.fromkeys(each.resolve() for each in paths):
        if not path.is_file():
            raise UserError(f"{path}: no such file.")
        facts = facts_of(path)
        if not facts.duration_s:
            raise UserError(f"{path}: not a video, or so damaged or truncated that it cannot be opened.")
        pieces.append(Piece(path, 0, facts.duration_s, ""))
        stated.append(_stated_s(facts.created))
    named = [_named_s(each.path) for each in pieces]
    by_name = _placed(pieces, named, "by its name")
    by_metadata = _placed(pieces, stated, "by its metadata")
    by_either = _placed(
        pieces, [one or other for one, other in zip(stated, named, strict=True)], "by its metadata or name"
    )
    choices = [each for each in (by_metadata, by_name, not (by_metadata or by_name) and by_either) if each]
    own = next((each for each in choices if not _overlap(each)), None)
    if given_s and own:
        return [
            replace(each, start_s=each.start_s + given_s - own[0].start_s, dated_by="as given")
            for each in own
        ]
    if given_s and not by_name:
        for index, each in enumerate(pieces):
            pieces[index] = replace(
                each, start_s=pieces[index - 1].end_s if index else given_s, dated_by="as given"
            )
        return pieces
    if own is None:
        raise _why_undated(pieces, named, choices)
    if by_name and own is by_metadata and abs(by_name[0].start_s - own[0].start_s) > _MOST_OVERLAP_S:
        say(
            f"By its name, it would start at {local_time(by_name[0].start_s):%Y-%m-%d %H:%M:%S}: "
            "if that is right, give it as the start."
        )
    return own


def frames_of(
    pieces: Sequence[Piece],
    shape: Shape,
    every_s: float,
    from_s: float = 0,
    say: Callable[[str], object] = lambda _: None,
) -> Iterator[CapturedFrame]:
    """Dated by the time of day, which never runs backwards: where pieces overlap, the earlier one counts."""
    last_s = from_s - every_s
    for piece in (each for each in pieces if each.end_s > from_s or not from_s):
        try:
            for frame in video_frames(piece.path, every_s, shape, max(from_s - piece.start_s, 0)):
                if piece.start_s + frame.captured_s > last_s:
                    yield replace(frame, captured_s=(last_s := piece.start_s + frame.captured_s))
        except UserError as error:
            say(str(error))


def _stated_s(created: str | None) -> list[float]:
    """A recorder whose clock was never set states 1904 or 1970."""
    try:
        moment = datetime.fromisoformat(created or "")
    except ValueError:
        return []
    return (
        [each for each in unix_times(moment) if each > _EARLIEST_S]
        if len(created or "") > len("2027-03-01")
        else []
    )


def _named_s(path: Path) -> list[float]:
    """Two where the clocks were put back in that hour."""
    for *numbers, in_utc in _IN_NAME.findall(path.name):
        year, month, day, hour, minute, second = (int(each or 0) for each in numbers)
        if 1 <= month <= 12 and hour < 24 and max(minute, second) < 60:
            try:
                return unix_times(
                    datetime(year, month, day, hour, minute, second, tzinfo=UTC if in_utc else None)
                )
            except ValueError:
                continue
    return []


def _placed(pieces: list[Piece], starts_s: list[list[float]], dated_by: str) -> list[Piece] | None:
    """One that could start at two times goes where it continues or precedes another."""
    placed: list[Piece] = []
    waiting = {
        piece: [replace(piece, start_s=each, dated_by=dated_by) for each in own]
        for piece, own in zip(pieces, starts_s, strict=True)
    }

    def abuts(one: Piece) -> bool:
        return any(
            min(abs(one.start_s - each.end_s), abs(each.start_s - one.end_s)) < _ABUTTING_S for each in placed
        )

    while waiting:
        fitting = (
            (piece, [each for each in own if len(own) == 1 or abuts(each)]) for piece, own in waiting.items()
        )
        piece, own = next(((piece, own) for piece, own in fitting if len(own) == 1), (None, []))
        if piece is None:
            return None
        placed += own
        del waiting[piece]
    return sorted(placed, key=lambda each: each.start_s)


def _overlap(pieces: list[Piece]) -> tuple[Piece, Piece] | None:
    for one, other in pairwise(pieces):
        if one.end_s - other.start_s > min(_MOST_OVERLAP_S, max(one.duration_s, other.duration_s) * 0.9):
            return one, other
    return None


def _why_undated(pieces: list[Piece], named: list[list[float]], choices: list[list[Piece]]) -> UserError:
    if choices and (both := _overlap(choices[-1])):
        lap = duration_text(min(each.end_s for each in both) - both[1].start_s)
        return UserError(
            f"{both[0].path.name} and {both[1].path.name} overlap by {lap}: "
            "give one camera's pieces, each once."
        )
    if twice := next((piece for piece, own in zip(pieces, named, strict=True) if len(own) > 1), None):
        return StartUnknown(
            f"The clocks were put back, so the time in the name of {twice.path.name} came twice: "
            'give the start with its offset, as in "2027-10-31 01:30+01:00".'
        )
    lacking = next(piece for piece, own in zip(pieces, named, strict=True) if not own)
    return StartUnknown(
        f"Neither the metadata nor the name of {lacking.path.name} says when it was recorded."
    )
