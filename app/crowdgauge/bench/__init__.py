"""How fast this machine counts, and how many cameras it can carry."""
