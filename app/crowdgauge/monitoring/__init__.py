"""From cameras to readings. It knows neither the window nor the record."""
