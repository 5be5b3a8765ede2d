"""Crowdgauge: live crowd counts from a venue's cameras."""

import crowdgauge_engine  # noqa: F401  # It must set up OpenCV and OpenVINO before they load.

__version__ = "0.4.0"
