"""The whole search as curves, with a cursor at the current step."""
