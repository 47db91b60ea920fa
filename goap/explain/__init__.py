"""Explains goals, plans and searches. The results are data, which the CLI and the studio show."""
