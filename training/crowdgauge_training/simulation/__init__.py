"""A venue that we draw ourselves, with known head positions: for the demo, tests and training."""
