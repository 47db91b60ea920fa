"""The search debugger's model: a recorded search, a cursor in it, and data derived from both."""
