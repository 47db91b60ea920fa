"""The domain as actions → facts → goals, with the moment's plan lit on it."""
