"""The models for a running game or a recording: connecting, moving in time, and controlling."""
