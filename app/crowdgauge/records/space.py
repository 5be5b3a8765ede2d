"""How long the disk will last."""

import shutil
from pathlib import Path

BYTES_PER_ROW = 260
"""In the record, its index and the CSV log together."""
_LEAST_FREE_BYTES = 500e6


def room(folder: Path, rows_per_s: int) -> tuple[int, float]:
    """The bytes that are free, and the days of recording that they hold."""
    free = shutil.disk_usage(folder).free
    return free, free / (max(rows_per_s, 1) * BYTES_PER_ROW * 24 * 3600)


def is_low(free: int, days: float) -> bool:
    return free < _LEAST_FREE_BYTES or days < 1
