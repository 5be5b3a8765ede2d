"""Frames in, density maps out."""

import os

# These libraries report their use over the network unless told otherwise before they are imported.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

# OpenCV reads this once, as it loads. With it a decoder refuses an oversized picture by its header.
MAX_FRAME_PIXELS = 8192 * 8192
os.environ["OPENCV_IO_MAX_IMAGE_PIXELS"] = str(MAX_FRAME_PIXELS)

# Our own messages name the cause of a failure; theirs bury it, and can quote a camera's password.
os.environ["OPENCV_LOG_LEVEL"] = "SILENT"
os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"
