"""The views: each draws the session, and none imports another."""
