"""The reference kernel, in plain Python. It defines what the compiled kernel must do."""
