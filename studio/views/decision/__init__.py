"""The latest decision: why the agent planned, and how each goal fared."""
