"""The link between a game and the studio: JSON lines over loopback TCP."""
