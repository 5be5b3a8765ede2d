"""How an alarm is seen, heard and answered."""
