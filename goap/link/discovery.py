"""How the studio finds games: each listener leaves a small file that only its user can read."""

import json
import os
import re
import socket
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from ipaddress import ip_address
from pathlib import Path
from typing import Final

from goap.errors import GoapError
from goap.history.codec import Decoder
from goap.link.protocol import LinkError

# MERGED: Whether a process is alive, asked in a way that cannot harm it.

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _SYNCHRONIZE = 0x00100000
    _WAIT_TIMEOUT = 0x102

    def is_running(pid: int) -> bool:
        if not 0 < pid < 2**32:
            return False
        # Here `os.kill(pid, 0)` is no mere question: it interrupts or ends the process.
        kernel = ctypes.WinDLL("kernel32")
        kernel.OpenProcess.restype = wintypes.HANDLE
        handle = wintypes.HANDLE(kernel.OpenProcess(_SYNCHRONIZE, False, wintypes.DWORD(pid)))
        if not handle:
            return False
        try:
            return bool(kernel.WaitForSingleObject(handle, 0) == _WAIT_TIMEOUT)
        finally:
            kernel.CloseHandle(handle)

else:

    def is_running(pid: int) -> bool:
        if not 0 < pid < 2**31:
            return False
        try:
            os.kill(pid, 0)
        except OSError:  # A process of another user has only inherited the number.
            return False
        return not _is_zombie(pid)

    def _is_zombie(pid: int) -> bool:
        try:
            status = Path(f"/proc/{pid}/stat").read_bytes()
        except OSError:
            return False
        return status.rpartition(b") ")[2].startswith(b"Z")


DIRECTORY_VARIABLE: Final = "GOAP_LINK_DIR"
HOST: Final = "127.0.0.1"
_REMOTE: Final = re.compile(r"(?P<token>.+)@(?P<host>[^@]+):(?P<port>[0-9]{1,5})")
_LARGEST_FILE: Final = 64 * 2**10


@dataclass(frozen=True, slots=True)
class Endpoint:
    """A simulation that is listening."""

    name: str
    port: int
    token: str = field(repr=False)
    pid: int = 0
    """0 if it was found by its address, and not by its file."""
    parent_pid: int | None = None
    host: str = HOST
    """A numeric address."""
    started: float = 0.0
    """When it began to listen, in seconds since 1970."""

    @property
    def address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def directory() -> Path:
    return Path(os.environ.get(DIRECTORY_VARIABLE) or Path.home() / ".goap" / "links")


@contextmanager
def publish_endpoint(listing: Endpoint) -> Iterator[None]:
    """The listing's file exists, whole, for as long as the block runs."""
    folder = directory()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=folder)  # Made with mode 0600.
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            json.dump(asdict(listing), file)
        path = Path(draft).replace(folder / f"{listing.pid}-{listing.port}.json")
    except OSError as error:
        advice = f"set {DIRECTORY_VARIABLE} to a folder that you can write to"
        raise LinkError(f"{folder}: {error.strerror}; {advice}") from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows cannot while it is being read; a reader will, later.
            path.unlink()


def list_endpoints() -> list[Endpoint]:
    """The simulations that are listening now. The files of dead processes are cleared away."""
    found = []
    for path in sorted(directory().glob("*-*.json")):
        with suppress(OSError, ValueError, RecursionError, GoapError):
            listing = _read(path)
            if not is_running(listing.pid):
                path.unlink()
            elif 0 < listing.port < 2**16:
                found.append(listing)
    return found


def find_restarted(old: Endpoint) -> Endpoint | None:
    """Where to attach once a game has restarted: the newest of its name that is newer than it."""
    if not old.pid:
        return old
    namesakes = (each for each in list_endpoints() if each.name == old.name and each != old)
    newer = (each for each in namesakes if each.started >= old.started)
    return max(newer, key=lambda listing: listing.started, default=None)


def find(address: str | None = None) -> Endpoint | None:
    """The simulation with that `host:port`, port or name; with no address, the only one.

    None if there is none yet. Raises `LinkError` if there are several. `token@host:port` is taken
    at its word, after the host's name has been looked up, which may take a while.
    """
    if address and (remote := _REMOTE.fullmatch(address)):
        return _remote(remote["token"], remote["host"].strip("[]"), int(remote["port"]))
    matches = [
        listing
        for listing in list_endpoints()
        if not address
        or address
        in (listing.address, f"localhost:{listing.port}", str(listing.port), listing.name)
    ]
    if len(matches) > 1:
        choices = ", ".join(f"{listing.address} ({listing.name})" for listing in matches)
        raise LinkError(f"several simulations are listening; give one of: {choices}")
    return matches[0] if matches else None


def _read(path: Path) -> Endpoint:
    status = path.stat()
    ours = sys.platform == "win32" or status.st_uid == os.geteuid()
    if not (ours and stat.S_ISREG(status.st_mode) and status.st_size <= _LARGEST_FILE):
        raise ValueError("no listener of this user wrote it")
    listing = Decoder().decode(Endpoint, json.loads(path.read_bytes()), path.name)
    if listing.pid == 0:
        raise ValueError("it is some other file")
    ip_address(listing.host)
    return replace(listing, name=listing.name.encode(errors="replace").decode())


def _remote(token: str, host: str, port: int) -> Endpoint:
    if not 0 < port < 2**16:
        raise LinkError(f"a port is from 1 to 65535, not {port}")
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise LinkError(f"no host is called '{host}'") from None
    _, _, _, _, place = min(found, key=lambda each: each[0] != socket.AF_INET)
    return Endpoint(host, port, token, host=str(place[0]))
