"""Every fact with its value: at the moment, or at a node of the search."""
