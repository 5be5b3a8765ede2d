"""What is watched: cameras, their zones and limits, and the file that lists them."""
