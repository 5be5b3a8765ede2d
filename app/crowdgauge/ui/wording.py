"""How readings are put into words, the same in every part of the window."""

from crowdgauge.monitoring.view import CameraView
from crowdgauge.reading import Origin, Reading, Status

ORIGINS = {Origin.LIVE: "LIVE", Origin.REPLAY: "REPLAY", Origin.SIMULATED: "SIMULATED"}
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


def why_unknown(reading: Reading) -> str:
    """Only an obscured view has a cause that its state does not name."""
    return (reading.status is Status.OBSCURED and reading.reason.rstrip(".")) or STATES[reading.status]


def people(reading: Reading) -> str:
    return "Unknown" if reading.count is None else f"{reading.count:,.0f}"


def summary(view: CameraView) -> str:
    whole = view.readings[0]
    if whole.count is None:
        return f"Unknown: {STATES[whole.status].lower()}"
    return f"{people(whole)} {'person' if people(whole) == '1' else 'people'}"


def accuracy(view: CameraView) -> str:
    return str(view.accuracy or "unverified") + (f" · scale {view.found_scale:g}" if view.found_scale else "")
