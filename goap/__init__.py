"""Goal-oriented action planning."""
