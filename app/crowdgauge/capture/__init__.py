"""From an address to the newest frame."""
