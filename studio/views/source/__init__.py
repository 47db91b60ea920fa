"""The text of the domain's files, highlighted, with errors and findings on their lines."""
