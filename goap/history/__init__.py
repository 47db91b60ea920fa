"""The history of a simulation: each agent's moments, from a running game or a recording."""
