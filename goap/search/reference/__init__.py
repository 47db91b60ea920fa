"""The reference kernel: plain Python, and the definition of what the compiled one must do."""
