"""Writes a compiled domain for a runtime in another language, and typed names for C#."""
