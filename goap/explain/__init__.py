"""Explanations as data: the command line prints them, and the studio draws them."""
