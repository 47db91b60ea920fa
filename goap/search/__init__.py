"""A domain compiled for one goal, the A* kernels, heuristics, the trace, and choosing a goal."""
