"""Labels, evaluation and simulated scenes, which need no torch; and `learning`, which does."""

import crowdgauge_engine  # noqa: F401  # It must set up OpenCV and OpenVINO before they load.
