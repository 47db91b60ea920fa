"""The open and closed lists at the current step."""
