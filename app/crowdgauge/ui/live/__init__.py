"""The page on which the cameras are watched."""
