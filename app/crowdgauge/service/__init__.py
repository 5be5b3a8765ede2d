"""Starts and stops all that runs around a station, with a window or without."""
