"""Everything that needs the `train` extra: crops, targets, losses, the loop and the export."""
