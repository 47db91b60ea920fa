"""What happened to the agent, newest first."""
