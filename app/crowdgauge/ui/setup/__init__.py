"""Setting a venue up: cameras, zones, calibration, limits."""
