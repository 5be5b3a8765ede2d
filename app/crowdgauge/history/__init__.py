"""Reads the record back: curves, incidents, exports and the report. It never writes to it."""
