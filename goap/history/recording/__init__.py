"""Recordings: the history of a simulation in one SQLite file. See docs/protocol.md."""

from goap.history.recording.database import SUFFIX, RecordingError
from goap.history.recording.reader import Recording
from goap.history.recording.recorder import Recorder, record

__all__ = ["SUFFIX", "Recorder", "Recording", "RecordingError", "record"]
