"""Facts, expressions, actions, goals, domains and states, as immutable values."""
