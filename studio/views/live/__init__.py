"""The views of a running game or a recording."""
