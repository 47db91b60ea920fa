"""Moments, and the history of a simulation as a sequence of them."""
