"""Teal, yellow, orange and red mean a level and nothing else; violet means unknown."""

from crowdgauge.readings import Level

BACKGROUND, TEXT, MUTED, ACCENT, UNKNOWN = "#0d1117", "#eef2f7", "#97a4b6", "#4da3ff", "#b9a3ff"
LEVELS = {
    Level.NORMAL: "#35c4a8",
    Level.BUSY: "#f0e442",
    Level.WARNING: "#ffa52e",
    Level.CRITICAL: "#ff5a66",
    Level.UNKNOWN: UNKNOWN,
}
