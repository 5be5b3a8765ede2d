"""The page on which the record is read."""
