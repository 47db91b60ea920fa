"""Tools that study a domain without running an agent: checks, graphs and sweeps."""
