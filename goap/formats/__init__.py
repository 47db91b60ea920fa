"""Reads and writes domain files: YAML, JSON and PDDL."""
