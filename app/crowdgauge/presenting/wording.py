"""How readings are put into words, the same in every part of the window."""

from crowdgauge import __version__
from crowdgauge.counting.view import CameraView
from crowdgauge.readings import (
    COUNT_HIGH,
    COUNT_LOW,
    WHOLE_FRAME,
    Place,
    Reading,
    Status,
    Unknown,
    range_text,
)
from crowdgauge_engine.card import Card

STATES = {
    Status.OK: "Counting",
    Status.CONNECTING: "Connecting",
    Status.OFFLINE: "Camera offline",
    Status.STALE: "No fresh count",
    Status.FROZEN: "Camera frozen",
    Status.DARK: "Too dark",
    Status.BLANK: "Blank picture",
    Status.OBSCURED: "View obscured",
    Status.DAMAGED: "Damaged picture",
    Status.MOVED: "Camera moved",
    Status.ERROR: "Fault",
    Status.ENDED: "Replay ended",
}
NODE_STATES = {
    Status.CONNECTING: "Waiting for the node",
    Status.OFFLINE: "No contact with the node",
    Status.STALE: "The node's messages are late",
    Status.ERROR: "Two nodes have this name",
}
DELAYED = "Its pictures come by HLS, and so some seconds late."


def why_unknown(why: Unknown) -> str:
    """Only an obscured view has a cause that its state does not name."""
    return (why.status is Status.OBSCURED and why.reason.rstrip(".")) or STATES[why.status]


def people(reading: Reading) -> str:
    return "Unknown" if reading.count is None else f"{reading.count:,.0f}"


def count_range(reading: Reading) -> str:
    return range_text(reading.value(COUNT_LOW), reading.value(COUNT_HIGH))


def summary(view: CameraView) -> str:
    return summary_of(view.readings[0])


def summary_of(whole: Reading) -> str:
    if whole.count is None:
        return f"Unknown: {STATES[whole.status].lower()}"
    return f"{people(whole)} {'person' if people(whole) == '1' else 'people'}"


def accuracy(view: CameraView) -> str:
    doubt = ""
    if view.opinion and view.opinion.disagreement:
        doubt = f" · by {view.readings[0].model}" if view.opinion.has_taken_over else " · doubtful"
    return (
        str(view.accuracy or "unverified")
        + doubt
        + (" · delayed" if view.feed.newest and view.feed.newest.delayed else "")
        + (f" · scale {view.found_scale:g}" if view.found_scale else "")
    )


def place_choice(place: Place) -> str:
    return f"{place} (whole view)" if place.zone == WHOLE_FRAME else str(place)


def about(card: Card) -> str:
    lines = [f"Crowdgauge {__version__}, free software under the GPL, version 3.", ""]
    lines.append(f"Counts are estimates. The mean error of {card.name}, in people a picture:")
    lines += [f"    {error.mae:.1f} on {error.data}" for error in card.measured_errors]
    return "\n".join([*lines, "", "On your cameras it may be larger: compare it with a count by eye."])
