"""Everything that runs while a venue is watched, with a window or without."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from crowdgauge.clock import steady_s
from crowdgauge.links.switchboard import Switchboard
from crowdgauge.monitoring.monitor import Monitor
from crowdgauge.records.recorder import Recorder
from crowdgauge.service.journal import Journal
from crowdgauge_engine.counter import Counter

STUCK_AFTER_S = 20


@dataclass(frozen=True)
class Station:
    monitor: Monitor
    recorder: Recorder

    def stuck(self) -> list[str]:
        """The parts that only a restart would mend. A dead camera or a full disk is none."""
        beats_s = self.monitor.beats_s()
        return [part for part, beat_s in beats_s.items() if steady_s() - beat_s > STUCK_AFTER_S]

    def ailing(self) -> list[str]:
        """In single words, since anybody who can reach the health check may read them."""
        monitor = self.monitor
        parts = [*self.stuck(), *monitor.problems, *["record"] * bool(self.recorder.problem)]
        parts += [subject.camera.lower() for subject, fault in monitor.faults.copy().items() if fault]
        parts += ["zones"] * any(each.count is None for each in monitor.situation().everything)
        return sorted(set(parts))


@contextmanager
def running_station(counter: Counter, log: Path | None, frame_every_s: float) -> Iterator[Station]:
    with closing(Monitor(counter, frame_every_s)) as monitor, closing(Recorder(monitor, log)) as recorder:
        station = Station(monitor, recorder)
        with (
            closing(Journal(monitor, recorder)),
            closing(Switchboard(monitor, recorder.outbox, station.ailing)),
        ):
            yield station
            monitor.stop_judging()
