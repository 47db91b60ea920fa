"""Edits the text of a domain's files: finds names, renames, splices, completes and fixes."""
