"""Leads a new user from a first camera to an alarm on a phone. It goes by what the venue already has."""

from collections.abc import Callable, Sequence

from PyQt6.QtWidgets import QFrame

from crowdgauge.alarms.events import TEST
from crowdgauge.station.snapshot import Snapshot
from crowdgauge.ui.controls import button, row
from crowdgauge.ui.text import ElidedLabel, Label

_STEPS = (
    ("Add a camera", "Find it on the network, or type its address."),
    ("Draw a zone", "Press Draw zone, click around where the crowd stands, and Save."),
    ("Set a limit", "Choose the zone, type its capacity or its area, and Save."),
    ("Add a phone", "Say where alarms are to go, press Test, and Save."),
    ("Try an alarm", "It sounds here, and goes to the phone."),
)


class Guide(QFrame):
    def __init__(self, acts: Sequence[Callable[[], object]]) -> None:
        """One for each step."""
        super().__init__()
        self.setObjectName("card")
        self._step, self._skipped, self._events = 0, set[int](), 0
        self.title, self.text = Label(size_px=15, bold=True), ElidedLabel(size_px=14)
        self.go, self.skip = (
            button("", lambda: acts[self._step](), primary=True),
            button("Skip", lambda: self._skipped.add(self._step)),
        )
        self.leave = button("Close the guide", self.hide)
        self.setLayout(layout := row(self.title, self.text, self.go, self.skip, self.leave))
        layout.setStretch(1, 1)
        layout.setContentsMargins(14, 6, 8, 6)
        self.hide()

    def start(self, now: Snapshot) -> None:
        self._skipped, self._events = set(), now.alarms.events
        self.show()

    def show_snapshot(self, now: Snapshot) -> None:
        if self.isHidden():
            return
        venue, fresh = now.venue, now.alarms.recent[::-1][: now.alarms.events - self._events]
        done = (
            venue.cameras,
            any(each.zones for each in venue.cameras),
            any(each.limits for each in now.readings),
            venue.receivers,
            any(each.subject == TEST for each in fresh),
        )
        self._step = next(
            (index for index, each in enumerate(done) if not each and index not in self._skipped), len(_STEPS)
        )
        finished = self._step == len(_STEPS)
        self.go.setVisible(not finished)
        self.skip.setVisible(not finished and self._step > 0)
        self.title.setText("That is all" if finished else f"Step {self._step + 1} of {len(_STEPS)}")
        self.text.show_text(
            "Before each event, press Check readiness." if finished else _STEPS[self._step][1]
        )
        self.go.setText("" if finished else _STEPS[self._step][0])
