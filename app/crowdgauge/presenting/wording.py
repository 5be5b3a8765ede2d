"""How readings are put into words, the same in every part of the window."""

from crowdgauge import __version__
from crowdgauge.counting.view import CameraView
from crowdgauge.readings import (
    COUNT_HIGH,
    COUNT_LOW,
    MINUTES_LEFT,
    RATE,
    RATE_IN,
    RATE_OUT,
    SPEED,
    WHOLE_FRAME,
    Place,
    Reading,
    Sort,
    Status,
    Unknown,
    movement_word,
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
    Status.UNCALIBRATED: "Not calibrated",
    Status.FEW_FRAMES: "Too few frames",
    Status.NOBODY: "Nobody moves",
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


def headline_figure(reading: Reading) -> str:
    """A line's is its rate."""
    if reading.place.sort is not Sort.LINE:
        return people(reading)
    return "Unknown" if (rate := reading.value(RATE)) is None else f"{rate:,.0f}"


def line_label(reading: Reading) -> str:
    came, went = reading.value(RATE_IN), reading.value(RATE_OUT)
    return "Unknown" if came is None or went is None else f"{came:.0f} in, {went:.0f} out a minute"


def movement(reading: Reading) -> str:
    own = reading.figures.get(RATE if reading.place.sort is Sort.LINE else SPEED)
    if isinstance(own, Unknown) and own.status in (Status.FEW_FRAMES, Status.CONNECTING):
        return f"motion: {STATES[own.status].lower()}"
    speed = reading.value(SPEED)
    return movement_word(reading) + ("" if speed is None else f" {speed:.1f} m/s")


def forecast(reading: Reading) -> str:
    if (minutes := reading.value(MINUTES_LEFT)) is None:
        return ""
    return f"critical in about {minutes:.0f} min" if minutes >= 1 else "critical within a minute"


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
