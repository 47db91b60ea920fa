"""The widgets and painting helpers that several views use."""
