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

DIRECTORY_VARIABLE: Final = "GOAP_LINK_DIR"
HOST: Final = "127.0.0.1"
_REMOTE: Final = re.compile(r"(?P<token>.+)@(?P<host>[^@]+):(?P<port>[0-9]{1,5})")
_MAX_FILE_BYTES: Final = 64 * 2**10


@dataclass(frozen=True, slots=True)
class Endpoint:
    """The address and token of a game that is listening for the studio."""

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
    """Return the folder in which listening games leave their files."""
    return Path(os.environ.get(DIRECTORY_VARIABLE) or Path.home() / ".goap" / "links")


@contextmanager
def publish_endpoint(endpoint: Endpoint) -> Iterator[None]:
    """Write an endpoint's file atomically, and delete it when the block ends."""
    folder = directory()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=folder)  # Made with mode 0600.
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            json.dump(asdict(endpoint), file)
        path = Path(draft).replace(folder / f"{endpoint.pid}-{endpoint.port}.json")
    except OSError as error:
        advice = f"set {DIRECTORY_VARIABLE} to a folder that you can write to"
        raise LinkError(f"{folder}: {error.strerror}; {advice}") from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows refuses while it is open; a later reader deletes it.
            path.unlink()


def list_endpoints() -> list[Endpoint]:
    """Return the games that are listening now, and delete the files of dead processes."""
    found = []
    for path in sorted(directory().glob("*-*.json")):
        with suppress(OSError, ValueError, RecursionError, GoapError):
            endpoint = _read(path)
            if not _is_running(endpoint.pid):
                path.unlink()
            elif 0 < endpoint.port < 2**16:
                found.append(endpoint)
    return found


def find_restarted(old: Endpoint) -> Endpoint | None:
    """Return the newest game that has the name of `old` and started after it, if there is one.

    An endpoint that was given by its address is returned as it is.
    """
    if not old.pid:
        return old
    same_name = (each for each in list_endpoints() if each.name == old.name and each != old)
    newer = (each for each in same_name if each.started >= old.started)
    return max(newer, key=lambda endpoint: endpoint.started, default=None)


def find(address: str | None = None) -> Endpoint | None:
    """Return the game with this `host:port`, port or name. With no address, return the only game.

    Returns None if there is none yet, and raises `LinkError` if there are several. For
    `token@host:port`, it only looks up the host's name, which may take a while.
    """
    if address and (remote := _REMOTE.fullmatch(address)):
        return _resolve(remote["token"], remote["host"].strip("[]"), int(remote["port"]))
    matches = [
        e
        for e in list_endpoints()
        if not address or address in (e.address, f"localhost:{e.port}", str(e.port), e.name)
    ]
    if len(matches) > 1:
        choices = ", ".join(f"{endpoint.address} ({endpoint.name})" for endpoint in matches)
        raise LinkError(f"several simulations are listening; give one of: {choices}")
    return matches[0] if matches else None


def _is_running(pid: int) -> bool:
    import psutil  # Only the studio looks for games, so a game does not need this package.

    try:
        process = psutil.Process(pid)
        # A process of another user has only inherited the number.
        is_ours = sys.platform == "win32" or os.geteuid() in process.uids()
        return is_ours and process.status() != psutil.STATUS_ZOMBIE
    except (psutil.Error, ValueError, OverflowError):
        return False


def _read(path: Path) -> Endpoint:
    status = path.stat()
    ours = sys.platform == "win32" or status.st_uid == os.geteuid()
    if not (ours and stat.S_ISREG(status.st_mode) and status.st_size <= _MAX_FILE_BYTES):
        raise ValueError("no listener of this user wrote it")
    endpoint = Decoder().decode(Endpoint, json.loads(path.read_bytes()), path.name)
    if endpoint.pid == 0:
        raise ValueError("it is some other file")
    ip_address(endpoint.host)
    return replace(endpoint, name=endpoint.name.encode(errors="replace").decode())


def _resolve(token: str, host: str, port: int) -> Endpoint:
    if not 0 < port < 2**16:
        raise LinkError(f"a port is from 1 to 65535, not {port}")
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise LinkError(f"no host is called '{host}'") from None
    _, _, _, _, place = min(found, key=lambda each: each[0] != socket.AF_INET)
    return Endpoint(host, port, token, host=str(place[0]))
