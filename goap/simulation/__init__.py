"""Runs agents without a real game: headless simulations, and the demos."""
