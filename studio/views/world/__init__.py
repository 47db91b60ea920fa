"""The World tab: a map of agents and targets, with the route of a plan."""
