"""How the studio finds games: each listener leaves a small file that only its user can read."""

import json
import os
import tempfile
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Final

from goap.history.codec import Decoder
from goap.link.processes import is_running
from goap.link.protocol import LinkError
from goap.model.errors import GoapError

DIRECTORY_VARIABLE: Final = "GOAP_LINK_DIR"
HOST: Final = "127.0.0.1"


@dataclass(frozen=True, slots=True)
class Listing:
    """A simulation that is listening."""

    name: str
    port: int
    token: str = field(repr=False)
    pid: int
    parent_pid: int | None = None

    @property
    def address(self) -> str:
        return f"{HOST}:{self.port}"


def directory() -> Path:
    return Path(os.environ.get(DIRECTORY_VARIABLE) or Path.home() / ".goap" / "links")


def publish(listing: Listing) -> Path:
    """Write the listing's file, whole or not at all. The caller removes it."""
    folder = directory()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=folder)  # Made with mode 0600.
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            json.dump(asdict(listing), file)
        return Path(draft).replace(folder / f"{listing.pid}-{listing.port}.json")
    except OSError as error:
        advice = f"set {DIRECTORY_VARIABLE} to a folder that you can write to"
        raise LinkError(f"{folder}: {error.strerror}; {advice}") from None


def listings() -> list[Listing]:
    """The simulations that are listening now. The files of dead processes are cleared away."""
    found = []
    for path in sorted(directory().glob("*-*.json")):
        with suppress(OSError, ValueError, RecursionError, GoapError):
            listing = Decoder().decode(Listing, json.loads(path.read_bytes()), path.name)
            if not is_running(listing.pid):
                path.unlink()
            elif 0 < listing.port < 2**16:
                found.append(listing)
    return found


def find(address: str | None = None) -> Listing | None:
    """The simulation with that `host:port`, port or name; with no address, the only one.

    None if there is none yet. Raises `LinkError` if there are several.
    """
    matches = [
        listing
        for listing in listings()
        if not address
        or address
        in (listing.address, f"localhost:{listing.port}", str(listing.port), listing.name)
    ]
    if len(matches) > 1:
        choices = ", ".join(f"{listing.address} ({listing.name})" for listing in matches)
        raise LinkError(f"several simulations are listening; give one of: {choices}")
    return matches[0] if matches else None
