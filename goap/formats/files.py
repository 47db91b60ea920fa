"""Loads domain files."""

import codecs
import os
from collections.abc import Callable
from pathlib import Path
from typing import Final, TypeAlias

from goap.formats.nodes import Node
from goap.formats.reader import read_domain
from goap.formats.tidying import tidy, tidy_document
from goap.model.domain import Domain
from goap.model.errors import DomainError, Place

ReadText: TypeAlias = Callable[[str], str]
"""Gives the text of the file with that name, or raises `DomainError`."""

MAX_FILE_BYTES: Final = 16 * 2**20

_ENCODINGS: Final = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",  # Ahead of UTF-16's mark, with which it starts.
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"": "utf-8",
}


def load(path: str | os.PathLike[str], problem: str | os.PathLike[str] | None = None) -> Domain:
    """The domain in a YAML or JSON file, or in a PDDL domain and its `problem`.

    Raises `DomainError` with every problem found.
    """
    return load_with(read_text, *(os.fspath(file) for file in (path, problem) if file is not None))


def load_with(read: ReadText, *files: str) -> Domain:
    """As `load`, but `read` gives the text of each file, included ones too."""
    pddl = [Path(file).suffix.lower() == ".pddl" for file in files]
    if pddl == [False]:
        return loads_with(read, read(files[0]), files[0])
    if pddl != [True, True]:
        expected = "expected one domain file, or a PDDL pair: DOMAIN.pddl PROBLEM.pddl"
        raise DomainError.at(Place(files[-1]), expected)
    from goap.formats.pddl.translation import translate

    return translate(*((tidy_document(read(file)), file) for file in files))


def loads(source: str, file: str = "domain.yaml") -> Domain:
    """The domain in `source`. `file` names it in errors, and is JSON if it ends in `.json`."""
    return loads_with(read_text, source, file)


def loads_with(read: ReadText, source: str, file: str) -> Domain:
    """As `loads`, but `read` gives the text of each included file."""
    return read_domain(
        parse(source, file),
        tidy(Path(file).stem),
        parse_file=lambda included: parse(read(str(included)), str(included)),
    )


def is_json(file: str) -> bool:
    return Path(file).suffix.lower() in (".json", ".jsonc")


def parse(source: str, file: str) -> Node:
    check_size(len(source), file)
    source = tidy_document(source)
    if is_json(file):
        from goap.formats.json_syntax import parse_json

        return parse_json(source, file)
    try:
        from goap.formats.yaml_syntax import parse_yaml
    except ModuleNotFoundError as error:
        message = f"reading YAML needs PyYAML ({error}); install it, or use JSON"
        raise DomainError.at(Place(file), message) from None
    return parse_yaml(source, file)


def check_size(size: int, file: str) -> None:
    if size > MAX_FILE_BYTES:
        raise DomainError.at(Place(file), f"a domain file cannot be over {MAX_FILE_BYTES >> 20} MB")


def read_text(path: str | os.PathLike[str]) -> str:
    r"""A text file's contents, with `\n` for `\r\n`."""
    return decoded(read_bytes(path), os.fspath(path)).replace("\r\n", "\n")


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    place = Place(os.fspath(path))
    try:
        if Path(path).is_dir():  # Windows would say that permission is denied.
            raise DomainError.at(place, "this is a folder, not a domain file")
        with Path(path).open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise DomainError.at(place, f"cannot be read: {cause}") from None
    check_size(len(data), place.file)
    return data


def encoding_of(data: bytes) -> tuple[bytes, str]:
    """The byte order mark that `data` starts with, and the encoding: UTF-8 if there is none."""
    mark = next(filter(data.startswith, _ENCODINGS))
    return mark, _ENCODINGS[mark]


def decoded(data: bytes, file: str) -> str:
    mark, encoding = encoding_of(data)
    body = data.removeprefix(mark)
    if not mark and b"\0" in body:
        cause = "this is a binary file, or UTF-16 with no byte order mark; a domain is UTF-8 text"
        raise DomainError.at(Place(file), cause)
    try:
        return body.decode(encoding)
    except UnicodeDecodeError as error:
        place = Place(file, body[: error.start].decode(encoding).count("\n") + 1)
        message = f"this is not {encoding.upper()} text; save the file as UTF-8"
        raise DomainError.at(place, message) from None
