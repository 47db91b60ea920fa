"""A domain compiled for one goal: packed states, operators and a relaxation, for either kernel."""
