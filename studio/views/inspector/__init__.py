"""The selected action, fact or goal, as it stands at the moment."""
