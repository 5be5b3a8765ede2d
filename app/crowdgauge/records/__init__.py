"""What is kept: the SQLite record, and the CSV log that follows it."""
