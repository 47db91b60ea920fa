"""Saves a file whole or not at all, in the form that it had, and over nobody else's work."""

import hashlib
import os
import re
import secrets
import shutil
import struct
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final, Self

from goap.errors import GoapError
from goap.formats.load import decode_text, encoding_of, read_bytes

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
        decode_text(data, os.fspath(path))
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
        return decode_text(self.data, str(self.path))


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


# MERGED: Writes generated files, and tells them from files that a person wrote or has edited.
# MERGED: A generated file carries a signature: the command that made it, and a checksum of the rest
# MERGED: in the file itself, so it still holds in a copy or in another checkout.

_LINES: Final = {
    "yaml": b"# %s\n",
    "json": b'  "x-generated": "%s",\n',
    "json-schema": b'  "$comment": "%s",\n',
    "svg": b"<!-- %s -->\n",
    "dot": b"// %s\n",
    "mmd": b"%%%% %s\n",
}
"""The line that holds the signature, by format. A PNG holds it in a text chunk."""
_SIGNATURE: Final = re.compile(rb"Generated by [a-z -]+, checksum [0-9a-f]{16}")
_PNG_START: Final = b"\x89PNG"
_PNG_HEADER_BYTES: Final = 33


class OverwriteError(GoapError):
    """The output would replace something that cannot be generated again."""

    def __init__(self, path: str | os.PathLike[str], reason: str) -> None:
        super().__init__(f"{os.fspath(path)}: {reason}; give --force to replace it")


def write_generated(
    path: str | os.PathLike[str],
    data: bytes,
    format_: str,
    command: str,
    *,
    inputs: Iterable[str | os.PathLike[str]] = (),
    force: bool = False,
) -> None:
    """Sign `data`, which is in `format_`, as the output of `command`, and write it.

    Without `force`, raises `OverwriteError` if `path` is one of `inputs`, or holds anything but
    the same data or an unedited output of the same command.
    """
    if not force:
        if any(is_same_file(path, each) for each in inputs):
            raise OverwriteError(path, "the domain is read from this file")
        present = _contents(path)
        if present not in (b"", data) and not _is_output_of(command, present):
            raise OverwriteError(path, f"it was not written by {command}, or was edited since")
    write_atomically(path, add_signature(data, format_, command))


def _contents(path: str | os.PathLike[str]) -> bytes:
    r"""Empty if there is no such file. Text has `\n` for `\r\n`, which git may have put in."""
    try:
        data = Path(path).read_bytes() if os.path.isfile(path) else b""  # noqa: PTH113
    except OSError as error:
        raise OverwriteError(path, f"it cannot be read ({error.strerror})") from None
    return data if data.startswith(_PNG_START) else data.replace(b"\r\n", b"\n")


def _is_output_of(command: str, data: bytes) -> bool:
    return any(
        add_signature(data.replace(_wrapped(signature, format_), b"", 1), format_, command) == data
        for signature in set(_SIGNATURE.findall(data))
        for format_ in (*_LINES, "png")
    )


def add_signature(data: bytes, format_: str, command: str) -> bytes:
    """`data`, which is in `format_`, with the signature of `command`."""
    signature = f"Generated by {command}, checksum {hashlib.sha256(data).hexdigest()[:16]}"
    if format_ == "png":
        at = _PNG_HEADER_BYTES
    else:
        at = data.find(b"\n") + 1 if format_.startswith("json") else len(data)
    return data[:at] + _wrapped(signature.encode(), format_) + data[at:]


def _wrapped(signature: bytes, format_: str) -> bytes:
    if format_ != "png":
        return _LINES[format_] % signature
    text = b"Comment\0" + signature
    chunk = b"tEXt" + text
    return struct.pack(">I", len(text)) + chunk + struct.pack(">I", zlib.crc32(chunk))
