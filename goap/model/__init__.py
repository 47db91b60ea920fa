"""Facts, actions, goals, targets, domains and states, as immutable values."""
