"""Agents with no game around them, and the demos."""
