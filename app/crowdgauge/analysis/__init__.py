"""A recording through the live pipeline, on its own clock; and showing afterwards what happened in it."""
