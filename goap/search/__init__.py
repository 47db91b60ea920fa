"""Searches for plans, and chooses among goals."""
