"""From readings to alarms. Pure logic: the clocks are passed in."""
