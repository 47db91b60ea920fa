"""The link between a game and the studio: JSON lines over loopback TCP."""

from goap.history.samples import Marker
from goap.link.listener import Listener, listen
from goap.link.protocol import LinkError

__all__ = ["LinkError", "Listener", "Marker", "listen"]
