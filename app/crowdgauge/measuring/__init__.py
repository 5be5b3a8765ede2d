"""From density maps to figures. Pure: it reads no clock, and knows no settings file."""
