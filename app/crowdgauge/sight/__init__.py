"""May this part of this picture be believed? Pure: pictures and times are passed in."""
