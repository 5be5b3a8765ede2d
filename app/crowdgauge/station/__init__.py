"""Puts the counting and the alarms together. Snapshots come out, and commands go in."""
