"""One node of the search: its costs, the goal in it, and the actions tried from it."""
