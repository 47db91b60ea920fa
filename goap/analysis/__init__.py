"""A domain as a graph, and that graph laid out."""
