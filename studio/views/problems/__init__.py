"""Why the text does not load, and what the checks have found."""
