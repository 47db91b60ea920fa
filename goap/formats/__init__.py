"""Domain files: text in, model out, and back."""
