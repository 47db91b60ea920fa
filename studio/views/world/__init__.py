"""A map of the markers that the game sends."""
