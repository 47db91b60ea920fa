"""Sample domains and other data that ship with the package."""
