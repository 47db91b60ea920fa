"""Saves a file whole or not at all, in the form that it had, and over nobody else's work."""

import os
import secrets
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final, Self

from goap.formats.files import decoded, encoding_of, read_bytes
from goap.model.errors import GoapError

_WAITS_FOR_A_LOCK: Final = (0.02, 0.05, 0.1, 0.2) if os.name == "nt" else ()


class ConflictError(GoapError):
    """The file is no longer what was read. Saving with `force` overwrites it all the same."""


@dataclass(frozen=True, slots=True)
class TextFile:
    """A text file as it was when it was read or last saved."""

    path: Path
    data: bytes = field(repr=False)

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        """Refuses, with a `DomainError`, what `goap.load` would not read as text."""
        data = read_bytes(path)
        decoded(data, os.fspath(path))
        return cls(Path(path), data)

    @property
    def text(self) -> str:
        r"""Without a byte order mark, and with `\n` for every line ending."""
        return self._verbatim.replace("\r\n", "\n")

    def changed_on_disk(self) -> bool:
        """Whether the file's bytes differ now, or it has gone. Its times do not count."""
        try:
            return self.path.read_bytes() != self.data
        except OSError:
            return True

    def save(self, text: str, *, force: bool = False) -> Self:
        """Write `text` in this file's encoding and line endings, and give the file as it is now.

        Raises `ConflictError` if it has changed on disk, and `GoapError` if it cannot be written.
        Either way it is left as it was.
        """
        mark, encoding = encoding_of(self.data)
        try:
            data = mark + _with_endings(text, self._verbatim).encode(encoding)
        except UnicodeEncodeError as error:
            line = error.object.count("\n", 0, error.start) + 1
            raise _failure(self.path, f"line {line} holds half of a character") from None
        if not force and self.changed_on_disk():
            raise ConflictError(f"{self.path}: was changed on disk after it was read")
        write_atomically(self.path, data)
        return type(self)(self.path, data)

    @property
    def _verbatim(self) -> str:
        return decoded(self.data, str(self.path))


def is_same_file(first: str | os.PathLike[str], second: str | os.PathLike[str]) -> bool:
    """Whether two paths lead to one file, through links or in another letter case too."""
    try:
        return Path(first).samefile(second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Create or replace a file, keeping its permissions and any symbolic link that leads to it.

    Raises `GoapError`, having changed nothing, if that cannot be done.
    """
    target = Path(os.path.realpath(path))
    draft = target.parent / f".goap-{secrets.token_hex(4)}.tmp"
    try:
        exists = target.exists()
        if exists and not target.is_file():
            raise _failure(path, "it is not a regular file")
        # A rename asks only the folder's leave, so it would get round the file's own protection.
        if exists and not os.access(target, os.W_OK):
            raise _failure(path, "it is read-only")
        with draft.open("xb") as stream:
            if exists:
                _copy_permissions(target, draft)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        _replace(draft, target)
    except OSError as error:
        raise _failure(path, error.strerror or str(error)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _replace(draft: Path, target: Path) -> None:
    """Windows refuses while another program, such as a virus scanner, has either file open."""
    for seconds in _WAITS_FOR_A_LOCK:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(seconds)
    draft.replace(target)


def _copy_permissions(original: Path, copy: Path) -> None:
    """As far as the user's rights and the file system allow."""
    if hasattr(os, "chown"):
        status = original.stat()
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(copy, owner, group)
    with suppress(PermissionError):
        shutil.copymode(original, copy)


def _with_endings(text: str, original: str) -> str:
    """The lines before and after the edit keep their own endings; the rest get the usual one."""
    *old, _ = original.split("\n")
    *new, last = text.replace("\r\n", "\n").split("\n")
    usual = "\r" if 2 * original.count("\r\n") > len(old) else ""
    lines = [line + usual for line in new]
    shared = min(len(old), len(new))
    for places in (range(-1, -shared - 1, -1), range(shared)):
        for at in places:
            if old[at].removesuffix("\r") != new[at]:
                break
            lines[at] = old[at]
    return "\n".join((*lines, last))


def _failure(path: str | os.PathLike[str], cause: str) -> GoapError:
    return GoapError(f"{os.fspath(path)}: cannot be saved: {cause}")
