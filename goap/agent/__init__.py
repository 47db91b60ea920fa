"""The agent runtime. Start with `controller`, which has the states and the order of a tick."""
