"""The decision map: which goal wins, or what its plan costs, across two facts."""
