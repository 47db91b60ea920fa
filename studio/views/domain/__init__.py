"""The views that show and edit the open domain: its state, decision, problems and source."""
