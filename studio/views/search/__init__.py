"""A search at one step: the tree close up, and what the step did."""
