"""The state and logic behind the views. Nothing in this package imports Qt."""
