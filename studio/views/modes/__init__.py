"""The domain's modes, as a state diagram."""
