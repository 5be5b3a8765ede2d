"""Real people's paths, replayed as a simulated crowd."""

from pathlib import Path

import numpy as np

from crowdgauge_training.simulation.crowd import People


class Trajectories:
    """From a CSV file of person, seconds, x_m and y_m. It is turned and moved to lie before a camera."""

    def __init__(self, path: Path, to_xy_m: tuple[float, float] = (0, 0), turn_deg: float = 0) -> None:
        rows = np.loadtxt(path, delimiter=",", skiprows=1)
        rows = rows[np.lexsort(rows.T[1::-1])]
        places = (rows[:, 2:] - np.median(rows[:, 2:], axis=0)) @ (1, 1j) * np.exp(
            1j * np.radians(turn_deg)
        ) + complex(*to_xy_m)
        starts = np.flatnonzero(np.diff(rows[:, 0])) + 1
        self._paths = [
            (times_s, path, np.append(0, np.abs(np.diff(path)).cumsum()))
            for times_s, path in zip(np.split(rows[:, 1], starts), np.split(places, starts), strict=True)
        ]
        self._heights_m = np.random.default_rng(0).normal(1.7, 0.08, len(self._paths))
        self.last_s = float(rows[:, 1].max())

    def at(self, time_s: float, spread: float = 1) -> People:
        here = np.array(
            [index for index, (times_s, *_) in enumerate(self._paths) if times_s[0] <= time_s <= times_s[-1]],
            np.intp,
        )
        paths = [self._paths[index] for index in here]
        places = np.array([np.interp(time_s, times_s, path) for times_s, path, _ in paths], complex)
        walked_m = np.array([np.interp(time_s, times_s, walked_m) for times_s, _, walked_m in paths])
        leaving = np.array([(path[-1] - path[0]).imag > 1 for _, path, _ in paths], bool)
        return People(
            here, np.column_stack([places.real, places.imag]), self._heights_m[here], walked_m, leaving
        )
