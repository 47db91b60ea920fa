"""Compiles one goal of a domain into a task, which is the data that a search reads."""
